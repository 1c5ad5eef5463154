"""Wording and verdicts follow the numbers: each test plants them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import Row
from core.split.cut import text
from core.split.noise import frontier

from ..planting import planted


@pytest.mark.parametrize(("psnr", "words"), [(45, "almost perfectly"), (20, "recognisably"), (12, "no better than")])
def test_the_words_for_an_image_follow_its_psnr(tiny, psnr, words):
    result = planted(planted(tiny("cut"), "psnr", 12), "psnr", psnr, attack="inversion")
    assert words in text.image_answer(result, 1, "strong")


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1), st.integers(0, 10))
def test_the_best_defence_is_the_least_leaky_of_those_accurate_enough(points, lowest):
    trades = [frontier.Trade("noise", 1, Row("accuracy", accuracy), Row("psnr", leak)) for accuracy, leak in points]
    best = frontier.best_defence(trades, lowest)
    least = min((leak for accuracy, leak in points if accuracy >= lowest), default=None)
    assert (best and best.leak.value) == least
    assert best is None or best.accuracy.value >= lowest
