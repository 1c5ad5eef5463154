"""Wording and verdicts follow the numbers: each test plants them."""

from dataclasses import replace

import pytest

from core.unlearn import text

from ..planting import planted


@pytest.mark.parametrize(("gap", "words"), [(0.01, "is closer"), (0.05, "about as close"), (0.2, "further off")])
def test_doing_nothing_is_compared_with_the_closest_method(tiny, gap, words):
    result = planted(planted(tiny("unlearn"), "untuned_residual", 0.05), "residual", gap, method="original")
    assert words in text.answer(text.View(result, 0.05, untuned=True))


def test_a_collapsed_model_is_never_ranked_best(tiny):
    result = planted(planted(tiny("unlearn"), "untuned_collapsed", 0), "untuned_residual", 1e-6, method="kl")
    assert text.View(result, 0.05, untuned=True).closest()["method"] == "kl"
    view = text.View(planted(result, "untuned_collapsed", 0.5, method="kl"), 0.05, untuned=True)
    assert view.closest()["method"] != "kl"
    assert text.fidelity(view, "kl").word == "Collapsed"
    assert "every method collapses" in text.answer(replace(view, result=planted(result, "untuned_collapsed", 1)))


def test_a_method_that_tuning_leaves_alone_is_said_to_do_nothing(tiny):
    view = text.View(planted(tiny("unlearn"), "did_nothing", 1), 0.05)
    assert "every method does nothing" in text.answer(view)
    assert text.efficiency(view, "kl").word == "Did nothing"


@pytest.mark.parametrize(
    ("auc", "original", "word"),
    [(0.9, 0.9, "Still found"), (0.1, 0.9, "Still found"), (0.5, 0.9, "Not found"), (0.5, 0.5, "Cannot tell")],
)
def test_an_attack_leaks_either_side_of_chance_and_its_failure_needs_a_success(tiny, auc, original, word):
    result = planted(planted(tiny("unlearn"), "membership_auc", 0.5), "residual", 0.5, method="kl")
    result = planted(planted(result, "canary_auc", auc), "canary_auc", original, method="original")
    assert text.forgetting(text.View(result, 0.05), "kl").word == word
