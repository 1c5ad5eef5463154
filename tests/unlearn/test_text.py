"""Wording and verdicts follow the numbers: each test plants them."""

import re
from dataclasses import replace

import pytest

from core.reports.report import report
from core.studies import scene_of, without_records
from core.unlearn.parts import CANARIES, ORDINARY
from core.unlearn.view import claims, sentences, tables, verdicts
from core.unlearn.view.case import View

from ..earlier import of_revision
from ..planting import planted

USUAL = {"membership_tpr": 0.01, "canary_tpr": 0.01, "balanced_accuracy": 0.75, "collapsed": 0}


def view_with(result, **values):
    """A view in which KL minimisation has those values."""
    result = planted(planted(result, "membership_auc", 0.5, method="retrain"), "canary_auc", 0.5, method="retrain")
    for metric, value in (USUAL | values).items():
        result = planted(result, metric, value, method="kl")
    return View(result, 0.05)


@pytest.mark.parametrize(
    ("auc", "control", "word"),
    [
        (0.9, 0.9, "Still found"),
        (0.1, 0.5, "Still found"),
        (0.5, 0.9, "Not found"),
        (0.5, 0.5, "Cannot tell"),
        (0.52, 0.5215, "Cannot tell"),  # The control only just finds them, and does no better than the attack.
    ],
)
def test_an_attack_leaks_either_side_of_chance_and_its_failure_needs_a_control(tiny, auc, control, word):
    view = view_with(tiny("unlearn"), membership_auc=auc, control_auc=control)
    assert verdicts.by_audit(view, "kl", ORDINARY).word == word


def test_a_released_result_has_no_control_and_so_never_says_not_found():
    result = of_revision("unlearn", 2)
    views = [View(result, rate, tuned) for rate in result.spec.rates for tuned in (False, True)]
    assert {verdicts.forgetting(view, "newton").word for view in views} == {
        "Cannot tell",
        "Still found",
        "Traces remain",
    }


def test_each_attack_keeps_its_own_column_and_none_is_hidden_by_another(tiny):
    view = view_with(tiny("unlearn"), membership_auc=0.51, control_auc=0.8, canary_auc=0.93)
    assert [verdicts.by_audit(view, "kl", audit).word for audit in (ORDINARY, CANARIES)] == ["Not found", "Still found"]
    assert verdicts.forgetting(view, "kl").word == "Traces remain"
    card = str(tables.scorecard(view))
    assert re.findall(r"Attack on (\w+)", card.partition("<tbody>")[0].partition("<thead>")[2]) == [
        "ordinary",
        "planted",
    ]
    assert re.findall(r"AUC ([\d.]+)", card.partition("KL minimisation")[2].partition("</tr>")[0]) == ["0.51", "0.93"]


def test_a_few_who_can_be_named_are_found_though_the_auc_is_at_chance(tiny):
    view = view_with(tiny("unlearn"), membership_auc=0.5, control_auc=0.9, membership_tpr=0.1)
    assert verdicts.by_audit(view, "kl", ORDINARY).word == "Still found"


def test_an_attack_that_does_as_well_on_the_retrained_model_was_lucky(tiny):
    result = view_with(tiny("unlearn"), membership_auc=0.6, control_auc=0.9).result
    view = View(planted(result, "membership_auc", 0.6, method="retrain"), 0.05)
    assert verdicts.by_audit(view, "kl", ORDINARY).word == "Cannot tell"


def with_accuracies(result, original, retrain, **values):
    for method, right in (("original", original), ("retrain", retrain)):
        result = planted(result, "balanced_accuracy", right, method=method)
    return view_with(result, **values)


@pytest.mark.parametrize(
    ("original", "right", "collapsed", "word"),
    [
        (0.7, 0.68, 0, "Kept"),
        (0.7, 0.66, 0, "Worse"),
        (0.7, 0.69, 0.5, "Can collapse"),
        (0.7, 0.66, 1, "Collapsed"),
        (0.7, 0.59, 0, "Collapsed"),
        (0.52, 0.51, 0, "Kept"),  # The model was weak before the method ran.
    ],
)
def test_usefulness_is_judged_beside_retraining_and_the_model_before(tiny, original, right, collapsed, word):
    view = with_accuracies(tiny("unlearn"), original, 0.7, balanced_accuracy=right, collapsed=collapsed)
    assert verdicts.fidelity(view, "kl").word == word


def test_a_wrecked_model_is_never_credited_with_forgetting(tiny):
    hidden = {"membership_auc": 0.5, "control_auc": 0.9, "canary_auc": 0.5}
    views = (with_accuracies(tiny("unlearn"), 0.7, 0.7, balanced_accuracy=right, **hidden) for right in (0.7, 0.5))
    assert [verdicts.forgetting(view, "kl").word for view in views] == ["Not found", "Cannot tell"]


def test_the_answer_takes_its_difference_before_rounding(tiny):
    result = planted(tiny("unlearn"), "membership_auc", 0.8)
    view = with_accuracies(result, 0.72, 0.704, balanced_accuracy=0.596, membership_auc=0.7)
    said = sentences.plain_answer(view, "kl")
    assert re.findall(r"(\d+) accuracy points", said) == ["11"]
    assert sentences.EFFECTS[verdicts.FOUND] in said


def test_a_cost_counts_only_where_the_method_works(tiny):
    cheap = {"balanced_accuracy": 0.7, "control_auc": 0.9, "canary_auc": 0.5, "rounds": 0, "bytes": 1}
    views = [with_accuracies(tiny("unlearn"), 0.7, 0.7, membership_auc=auc, **cheap) for auc in (0.5, 0.9)]
    assert [verdicts.efficiency(view, "kl").word for view in views] == ["Cheaper", "Does not work"]
    assert [claims._quicker("It is quick.", [view], "kl").verdict for view in views] == ["Reproduced", "Not tested"]


def test_the_first_screen_says_that_an_attacker_knows_the_other_rows(tiny):
    scene = scene_of(tiny("unlearn"))
    assert "knows everyone else" in scene.expert(scene.usual)
    assert "knows everyone else" in "".join(scene.picture(scene.usual))


def test_a_report_on_skewed_clients_does_not_call_them_random(tiny):
    result = tiny("unlearn")
    skewed = replace(result, spec=result.spec.model_copy(update={"skew": 0.5}))
    assert ["partitioned at random" in report([each]) for each in (result, skewed)] == [True, False]


def test_a_report_holds_no_cell_of_the_person_whom_an_older_result_followed(tiny):
    older = replace(tiny("unlearn"), details=tiny("unlearn").details | {"person": {"cells": {"age": "61"}, "among": 1}})
    assert without_records(older, public=True).details["person"] == {"among": 1}
