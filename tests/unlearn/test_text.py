"""Wording and verdicts follow the numbers: each test plants them."""

import re
from dataclasses import replace

import pytest

from core.reports.report import report
from core.studies import scene_of, without_records
from core.unlearn.parts import CANARIES, ORDINARY
from core.unlearn.view import picture, sentences, tables, verdicts
from core.unlearn.view.case import View

from ..earlier import of_revision
from ..planting import planted


def view_with(result, **values):
    """A view in which KL minimisation has those values."""
    for metric, value in values.items():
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
    view = view_with(planted(tiny("unlearn"), "membership_auc", 0.9), membership_auc=auc, control_auc=control)
    assert verdicts.by_audit(view, "kl", ORDINARY).word == word


def test_a_released_result_has_no_control_and_so_never_says_not_found():
    result = of_revision("unlearn", 2)
    views = [View(result, rate, tuned) for rate in result.spec.rates for tuned in (False, True)]
    assert {verdicts.forgetting(view, "newton").word for view in views} == {
        "Cannot tell",
        "Still found",
        "Found otherwise",
    }


def test_each_attack_keeps_its_own_column_and_none_is_hidden_by_another(tiny):
    view = view_with(tiny("unlearn"), membership_auc=0.51, control_auc=0.8, canary_auc=0.93)
    assert [verdicts.by_audit(view, "kl", audit).word for audit in (ORDINARY, CANARIES)] == ["Not found", "Still found"]
    assert verdicts.forgetting(view, "kl").word == "Found otherwise"
    card = str(tables.scorecard(view))
    assert re.findall(r"Attack on (\w+)", card.partition("<tbody>")[0].partition("<thead>")[2]) == [
        "ordinary",
        "planted",
    ]
    assert re.findall(r"AUC ([\d.]+)", card.partition("KL minimisation")[2].partition("</tr>")[0]) == ["0.51", "0.93"]


@pytest.mark.parametrize(
    ("f1", "right", "collapsed", "word"),
    [
        (0.59, 0.69, 0, "Kept"),
        (0.56, 0.69, 0, "Worse"),
        (0.59, 0.66, 0, "Worse"),
        (0.59, 0.69, 0.5, "Can collapse"),
        (0.59, 0.69, 1, "Collapsed"),
    ],
)
def test_usefulness_is_judged_beside_retraining(tiny, f1, right, collapsed, word):
    result = planted(planted(tiny("unlearn"), "f1", 0.6, method="retrain"), "balanced_accuracy", 0.7, method="retrain")
    view = view_with(result, f1=f1, balanced_accuracy=right, collapsed=collapsed)
    assert verdicts.fidelity(view, "kl").word == word


def test_nothing_is_kept_below_always_saying_yes(tiny):
    view = View(planted(tiny("unlearn"), "f1", 0.99, method="constant"), 0.05)
    assert {verdicts.fidelity(view, method).word for method in view.models} <= {"Below baseline", "Collapsed"}


def test_the_answer_quotes_the_loss_that_the_picture_shows(tiny):
    result = planted(planted(tiny("unlearn"), "membership_auc", 0.8), "balanced_accuracy", 0.704, method="retrain")
    view = view_with(result, balanced_accuracy=0.596, membership_auc=0.7)
    said = sentences.plain_answer(view, "kl")
    assert re.findall(r"(\d+) points", said) == ["10"]
    assert sentences.OUTCOMES[verdicts.FOUND] in said


def test_the_page_says_so_if_the_rate_changes_little(tiny):
    def figures(view):
        return [int(each) for each in re.findall(r"\d+\b(?!%)", sentences.rate_note(view, "kl"))]

    flat = view_with(tiny("unlearn"), membership_auc=0.7, balanced_accuracy=0.6)
    assert figures(flat) == [sentences.LITTLE]
    steep = replace(flat, result=planted(flat.result, "membership_auc", 0.5, method="kl", rate=0.2))
    assert figures(steep) == [70, 50, 60, 60]


def test_a_method_that_never_meets_the_standard_is_said_to(tiny):
    assert verdicts.efficiency(view_with(tiny("unlearn"), reached=0), "kl").word == "Never meets it"
    assert verdicts.efficiency(view_with(tiny("unlearn"), reached=1, bytes=1), "kl").word == "Cheaper"


def test_the_first_screen_says_that_an_attacker_knows_the_other_rows(tiny):
    scene = scene_of(tiny("unlearn"))
    assert "knows everyone else" in scene.expert(scene.usual)
    assert "knows everyone else" in "".join(scene.picture(scene.usual))


def test_a_report_on_skewed_clients_does_not_call_them_random(tiny):
    result = tiny("unlearn")
    skewed = replace(result, spec=result.spec.model_copy(update={"skew": 0.5}))
    assert ["partitioned at random" in report([each]) for each in (result, skewed)] == [True, False]


def test_a_report_holds_no_cell_of_the_followed_person(tiny):
    assert "age" in tiny("unlearn").details["person"]["cells"]
    scene = scene_of(without_records(tiny("unlearn"), public=True))
    assert "borrowed" not in "".join(scene.picture(scene.usual))


def test_a_strip_is_compared_with_retraining_on_either_side(tiny):
    result = tiny("unlearn")
    view = View(result, 0.05)
    before, goal = (sum(score > 0.5 for score in view.confidences(name)) for name in ("original", "retrain"))
    shown = picture.people(view, "kl")
    right = [int(count) for count in re.findall(r'll-right"><b>(\d+)', shown)]
    assert (right[0], right[-1]) == (before, goal)
    assert [re.findall(r"\d+", picture._beside_goal(count, 27, "kl")) for count in (35, 27, 13)] == [["8"], [], ["14"]]
