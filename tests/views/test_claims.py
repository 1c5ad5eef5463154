"""Wording and verdicts follow the numbers: each test plants them."""

import pytest

from core import CutSpec, Row
from core.views.claims import compare


@pytest.mark.parametrize(
    ("settings", "ours", "verdict"),
    [
        ({"preset": "paper"}, 41, "Reproduced"),
        ({"preset": "paper"}, 30, "Different"),
        ({"preset": "paper", "width": 16}, 41.8, "Not tested at this size"),
        ({"preset": "standard"}, 41.8, "Not tested at this size"),
    ],
)
def test_a_magnitude_is_judged_at_the_papers_size_only(settings, ours, verdict):
    assert compare("", CutSpec(**settings), [Row("psnr", ours)], [41.8]).verdict == verdict
