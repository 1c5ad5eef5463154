"""Tuning the MLP's methods, and the curve of what each setting trades."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.plain_mlp import every_method
from core import UnlearnSpec, run
from core.base.progress import Progress
from core.studies import open_store, scene_of
from core.unlearn.engine import strengths
from core.unlearn.engine.strengths import Scores, choose
from core.unlearn.parts import METHODS
from core.unlearn.view import trades, verdicts
from core.unlearn.view.case import View

from .small import SMALL, engine_of, request_of

MLP = {"model": "mlp", "hidden": 8, "clients": 2, "step_sizes": 3}
ORIGINAL = Scores(usefulness=0.65, loss=1.5, retained=1, edge=0.2)


@pytest.mark.parametrize(
    ("method", "tried", "chosen"),
    [
        ("kl", [(0.65, 1, 1, 0.15), (0.64, 1, 0.9, 0.02), (0.55, 1, 0.9, 0)], 1),  # The strongest loses accuracy.
        ("kl", [(0.65, 1, 1, 0.15), (0.64, 1, 0.9, 0.05), (0.65, 1, 0.6, 0)], 1),  # It collapses on those who stay.
        ("kl", [(0.65, 1, 1, 0.005), (0.65, 1, 1, 0), (0.65, 1, 1, 0)], 0),
        ("kl", [(0.65, 1, 1, 0.1), (0.65, 1, 1, -0.15), (0.65, 1, 1, -0.3)], 0),  # To overshoot is no better.
        ("kl", [(0.65, 1, 1, 0.2), (0.5, 1, 0.5, 0), (0.5, 1, 0.5, 0)], None),
        ("early_stopping", [(0.66, 1.1, 1, 0), (0.7, 0.6, 1, 0.2), (0.7, 0.7, 1, 0)], 1),
        ("early_stopping", [(0.66, 1.6, 1, 0), (0.7, 1.7, 1, 0), (0.7, 1.8, 1, 0)], None),
        ("dp_sgd", [(0.7, 1, 1, 0), (0.69, 1, 1, 0), (0.66, 1, 1, 0)], 1),
        ("dp_sgd", [(0.5, 1, 1, 0), (0.5, 1, 1, 0), (0.5, 1, 1, 0)], 0),
    ],
)
def test_tuning_takes_the_mildest_setting_that_forgets_best_and_keeps_the_model(method, tried, chosen):
    expected = None if chosen is None else METHODS[method].knob.grid(3)[chosen]
    assert choose(method, ORIGINAL, [Scores(*each) for each in tried]) == expected


def test_tuning_never_looks_at_a_test_row():
    request = request_of(**MLP, rounds=12)
    flipped = replace(request, data=replace(request.data, test=replace(request.data.test, y=~request.data.test.y)))
    one, other = (strengths.tune(each, engine_of, Progress()) for each in (request, flipped))
    assert one.details == other.details
    assert one.rows != other.rows


def test_each_setting_of_a_sweep_equals_a_plain_loop():
    swept = request_of(**MLP, rates=[0.3], unlearning_rounds=2).swept()
    trial, x = swept.trial(0), swept.data.test.x
    for fast, plain in zip(engine_of(swept).audit([trial], Progress())[0], every_method(swept, trial), strict=True):
        for name in swept.functions:
            np.testing.assert_allclose(fast["", name].predict(x), plain[name](x), atol=1e-3, err_msg=name)


def test_stopping_early_is_training_for_fewer_rounds():
    early = request_of(**MLP, rounds=6, methods=["early_stopping"]).tuned([{"early_stopping": 3}] * 2)
    short, x = request_of(**MLP, rounds=3, methods=["finetune"]), early.data.test.x
    stopped, trained = (engine_of(each).unlearn([each.trial(0)], Progress())[0][0] for each in (early, short))
    np.testing.assert_allclose(stopped["", "early_stopping"].predict(x), trained["", "original"].predict(x), atol=1e-6)


def test_a_tuned_method_lies_on_its_curve_or_is_shown_to_do_nothing():
    result = run(UnlearnSpec(**SMALL | MLP | {"rates": [0.2], "rounds": 10, "shadows": 8}))
    view, scene = View(result, 0.2), scene_of(result)
    assert {view.idle(method) for method in result.spec.knobbed} == {True, False}
    for method in result.spec.knobbed:
        chosen = view.score("chosen_strength", method).value
        on_curve = [each for each in trades.settings(view, method) if each.useful["strength"] == chosen]
        (expected,) = [trades.point(view, "original")] if view.idle(method) else on_curve
        shown = trades.point(view, method)
        assert (shown.useful.value, shown.leak.value) == pytest.approx(
            (expected.useful.value, expected.leak.value), abs=0.005
        )
        assert ("do nothing" in scene.chart_note(scene.usual | {"method": method})) == view.idle(method)


def test_on_the_opening_view_a_way_to_train_and_a_repair_both_work_and_no_method_collapses():
    (entry,) = open_store().find("unlearn", {"dataset": "german", "model": "mlp", "forget": "rows"})
    view = View(entry.load(), 0.05)
    goal = view.score("balanced_accuracy", "retrain").value - 0.03
    working = {
        method
        for method in view.spec.knobbed
        if view.score("membership_auc", method).value < 0.55 and view.score("balanced_accuracy", method).value >= goal
    }
    assert {METHODS[method].beforehand for method in working} == {True, False}
    assert verdicts.COLLAPSED not in {verdicts.fidelity(view, method).word for method in view.methods}
