"""Wording and verdicts follow the numbers: each test plants them."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import CutSpec, Row
from core.answers import cliff, cliff_claims, cut, frontier, unlearn
from core.answers.claims import compare
from core.answers.shelf import Shelf
from core.figures.html import table


def planted(result, metric, value, margin=0.001, **where):
    def plant(row):
        hit = row.metric == metric and all(row[name] == wanted for name, wanted in where.items())
        return replace(row, value=value, low=value - margin, high=value + margin) if hit else row

    return replace(result, rows=[plant(row) for row in result.rows])


def verdicts(*results):
    shelf = Shelf([SimpleNamespace(spec=result.spec, load=lambda result=result: result) for result in results])
    return [claim.verdict for claim in cliff_claims.claims(shelf)]


def test_a_failed_attack_found_nothing_and_is_never_called_safe(tiny):
    result = planted(tiny("cliff"), "accuracy", 0.4)
    assert "found nothing" in cliff.answer(result, 2, "published")
    assert "safe" not in cliff.answer(result, 2, "published")
    assert verdicts(result)[0] == "Different"
    result = planted(result, "accuracy", 0.9, attack="cascade")
    assert "reads **90.0%**" in cliff.answer(result, 2, "published")
    assert verdicts(result)[:5] == ["Reproduced", *["Not tested at this size"] * 2, "Reproduced", "Reproduced"]


def test_a_claim_without_a_result_is_not_tested():
    assert set(verdicts()) == {"Not tested"}


@pytest.mark.parametrize(
    ("step", "margin", "alone", "words"),
    [
        (0.3, 0.02, 0.1, "a cliff"),
        (0.3, 0.02, 0.3, "no more than"),
        (0.02, 0.02, 0.1, "no cliff"),
        (0.05, 0.2, 0, "too few"),
    ],
)
def test_a_cliff_is_named_only_where_there_is_one(tiny, step, margin, alone, words):
    result = planted(planted(tiny("cliff"), "step", alone), "step", step, margin, attack="cascade")
    assert f"**{words}" in cliff.first_step(result, "published")


@pytest.mark.parametrize(("psnr", "words"), [(45, "almost perfectly"), (20, "recognisably"), (12, "no better than")])
def test_the_words_for_an_image_follow_its_psnr(tiny, psnr, words):
    result = planted(planted(tiny("cut"), "psnr", 12), "psnr", psnr, attack="inversion")
    assert words in cut.image_answer(result, 1, "strong")


@pytest.mark.parametrize(("gap", "words"), [(0.01, "is closer"), (0.05, "about as close"), (0.2, "further off")])
def test_doing_nothing_is_compared_with_the_closest_method(tiny, gap, words):
    result = planted(planted(tiny("unlearn"), "untuned_residual", 0.05), "residual", gap, method="original")
    assert words in unlearn.answer(unlearn.View(result, 0.05, untuned=True))


def test_a_collapsed_model_is_never_ranked_best(tiny):
    result = planted(planted(tiny("unlearn"), "untuned_collapsed", 0), "untuned_residual", 1e-6, method="kl")
    assert unlearn.View(result, 0.05, untuned=True).closest()["method"] == "kl"
    view = unlearn.View(planted(result, "untuned_collapsed", 0.5, method="kl"), 0.05, untuned=True)
    assert view.closest()["method"] != "kl"
    assert unlearn.fidelity(view, "kl").word == "Collapsed"
    assert "every method collapses" in unlearn.answer(replace(view, result=planted(result, "untuned_collapsed", 1)))


def test_a_method_that_tuning_leaves_alone_is_said_to_do_nothing(tiny):
    view = unlearn.View(planted(tiny("unlearn"), "did_nothing", 1), 0.05)
    assert "every method does nothing" in unlearn.answer(view)
    assert unlearn.efficiency(view, "kl").word == "Did nothing"


@pytest.mark.parametrize(
    ("auc", "original", "word"),
    [(0.9, 0.9, "Still found"), (0.1, 0.9, "Still found"), (0.5, 0.9, "Not found"), (0.5, 0.5, "Cannot tell")],
)
def test_an_attack_leaks_either_side_of_chance_and_its_failure_needs_a_success(tiny, auc, original, word):
    result = planted(planted(tiny("unlearn"), "membership_auc", 0.5), "residual", 0.5, method="kl")
    result = planted(planted(result, "canary_auc", auc), "canary_auc", original, method="original")
    assert unlearn.forgetting(unlearn.View(result, 0.05), "kl").word == word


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


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1), st.integers(0, 10))
def test_the_best_defence_is_the_least_leaky_of_those_accurate_enough(points, lowest):
    trades = [frontier.Trade("noise", 1, Row("accuracy", accuracy), Row("psnr", leak)) for accuracy, leak in points]
    best = frontier.best_defence(trades, lowest)
    least = min((leak for accuracy, leak in points if accuracy >= lowest), default=None)
    assert (best and best.leak.value) == least
    assert best is None or best.accuracy.value >= lowest


def test_text_in_a_table_stays_text():
    assert "<img" not in table(["<img src=x>"], [["<img src=y>"]])
