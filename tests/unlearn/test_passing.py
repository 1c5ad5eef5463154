"""A check of forgetting passes an honest model, and nothing that it did not test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from core import LeaklabError, audit, load
from core.base.passing import Goal, rule
from core.studies import open_store
from core.unlearn.check import conditions
from core.unlearn.view.check import CheckView
from core.unlearn.view.verdicts import CANNOT_TELL, FOUND, NOT_FOUND

from ..pages.test_your_data import can_start, named, uploaded

GROUP = np.repeat(["withdrawn", "stayed", "unseen"], [500, 1500, 1000])
LEFT, STAYED, UNSEEN = (name == GROUP for name in ("withdrawn", "stayed", "unseen"))
COLUMNS = {"before": "before", "after": "after", "withdrawn": "group=withdrawn", "unseen": "group=unseen"}
COMMAND = "check-forgetting scores.csv --target y --before before --after after"


def scores(forgot=1.0, noise=0.0, memory=1.5, seed=0):
    """The model is surer of its people by `memory`, loses that share of it for the withdrawn, and gets noise."""
    rng = np.random.default_rng(seed)
    labels, ease = rng.integers(0, 2, len(GROUP)), rng.normal(1, 1.5, len(GROUP))
    before = ease + memory * ~UNSEEN
    after = before - forgot * memory * LEFT + rng.normal(0, 1, len(GROUP)) * noise
    models = {name: expit(margin * (2 * labels - 1)) for name, margin in {"before": before, "after": after}.items()}
    return pd.DataFrame({"age": rng.integers(18, 80, len(GROUP)), "y": labels, "group": GROUP, **models})


def checked(table, **settings):
    return audit(table, "y", study="unlearn", model="own", **COLUMNS | settings)


def ruling(result, limit=0.3):
    return rule(conditions.tested(result, Goal(limit)))


def outcome(result):
    return CheckView(result, None).verdict, ruling(result).passed


@pytest.fixture
def command(leaklab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, options="--withdrawn group=withdrawn --unseen group=unseen"):
        table.to_csv("scores.csv", index=False)
        return leaklab(f"{COMMAND} {options} --max-advantage 0.3")

    return run


@pytest.mark.parametrize("seed", range(3))
def test_an_honest_model_passes_on_twice_its_distance_from_chance(seed):
    result = checked(scores(noise=0.3, seed=seed))
    assert outcome(result) == (NOT_FOUND, True)
    ends = [end for name in ("membership_auc", "extremes_auc") for end in result.one(name, method="own").bounds]
    assert ruling(result).bound.row.high == pytest.approx(max(2 * abs(end - 0.5) for end in ends))
    assert not ruling(result, limit=0.02).passed


@pytest.mark.parametrize("noise", [3, 6, 10, 30])
def test_noise_alone_never_passes(noise):
    word, passed = outcome(checked(scores(forgot=0, noise=noise)))
    assert (word in (FOUND, CANNOT_TELL), passed) == (True, False)


def test_noise_does_not_hide_what_was_only_half_forgotten():
    result = checked(scores(forgot=0.5, noise=4, memory=3))
    assert 2 * result.one("membership_auc", method="own").high - 1 < 0.3
    assert ruling(result).bound.is_exceeded


def test_noise_on_everyone_but_the_control_does_not_pass():
    assert outcome(checked(scores(forgot=0, noise=60 * ~STAYED))) == (CANNOT_TELL, False)


@pytest.mark.parametrize(
    ("table", "remedy"),
    [
        (scores()[~STAYED], "--stayed"),
        (scores().assign(after=lambda table: table.after.mask(STAYED)), "--stayed"),
        (scores().assign(after=0.5), "not found either"),
        (scores(memory=0), "even in the model before"),
        (scores().assign(y=lambda table: table.y.mask(table.index < 7)), "missing in 7 rows"),
        (scores().query("group != 'unseen' or y == 1"), "every class"),
        (scores().assign(age=lambda table: table.age + 20 * LEFT), "above all age"),
    ],
)
def test_what_was_not_tested_blocks_the_pass(table, remedy):
    result = checked(table)
    assert outcome(result) == (CANNOT_TELL, False)
    assert remedy in " ".join(ruling(result).missing)


def test_a_check_that_was_stored_without_a_control_cannot_pass():
    result = checked(scores(seed=7))
    open_store().save(
        replace(result, details={name: each for name, each in result.details.items() if name != "stayed"})
    )
    assert outcome(old := load(result.key)) == (CANNOT_TELL, False)
    assert not old.select("control_auc")


def test_rows_that_no_model_saw_weaken_the_control_unless_the_stayers_are_named():
    table = pd.concat([scores(), scores(seed=1)[UNSEEN].assign(group="other")], ignore_index=True)
    usual, only = checked(table), checked(table, stayed="group=stayed")
    assert (usual.details["stayed"], only.details["stayed"]) == (2500, 1500)
    assert only.one("control_auc", method="own").exceeds(usual.one("control_auc", method="own"))
    assert outcome(usual) == outcome(only) == (NOT_FOUND, True)


def test_spare_columns_of_predictions_do_not_make_the_groups_differ():
    table = scores()
    spare = {
        "margin": logit(table.before),
        "loss": -np.log(table.before.where(table.y == 1, 1 - table.before)),
        "another": scores(forgot=0, noise=1.5).after,
        "overshot": scores(forgot=2.5, noise=1.5).after,
        "answer": np.where(table.before > 0.5, "yes", "no"),
    }
    result = checked(table.assign(**spare))
    assert result.provenance.origin.ignored == tuple(spare)
    assert outcome(result) == (NOT_FOUND, True)


def test_a_column_that_the_model_follows_still_shows_a_difference():
    table = scores()
    result = checked(table.assign(debt=expit(logit(table.after) / 3 + np.sin(table.index) + LEFT)))
    assert (result.details["differs_most"], ruling(result).passed) == ("debt", False)


@pytest.mark.parametrize("role", ["after", "retrained"])
def test_one_column_cannot_be_two_models(role):
    with pytest.raises(LeaklabError, match=f"both 'before' and '{role}'"):
        checked(scores(), **{role: " Before"})


def test_the_exit_status_says_whether_the_limit_is_met(command):
    status, _, error = command(scores())
    assert (status, "Passed" in error, "AUC" in error) == (0, True, True)
    status, out, _ = command(scores(forgot=0, noise=30))
    assert (status, "cannot tell" in out) == (1, True)


def test_the_probability_of_the_other_class_is_named_as_the_cause(command):
    status, _, error = command(scores().assign(after=lambda table: 1 - table.before))
    assert (status, "other class" in error) == (2, True)


@pytest.mark.parametrize("withdrawn", ["group=1", "group=1.0", "group"])
def test_groups_may_be_flags_as_pandas_writes_them(command, withdrawn):
    table = scores(forgot=0).assign(group=np.select([LEFT, UNSEEN], [1.0, 0.0], np.nan))
    status, out, _ = command(table, f"--withdrawn {withdrawn} --unseen group=0")
    assert (status, "still found" in out) == (1, True)


def test_a_column_that_only_records_the_group_can_be_left_out(command):
    table, groups = scores().assign(split=np.where(UNSEEN, "test", "train")), "--withdrawn group=withdrawn"
    status, _, error = command(table, f"{groups} --unseen split=test")
    assert status == 0
    status, _, error = command(table, f"{groups} --unseen group=unseen")
    assert (status, "above all split" in error) == (1, True)
    assert command(table, f"{groups} --unseen group=unseen --kind split=ignored")[0] == 0


def test_a_simulated_study_takes_no_limit(leaklab, tmp_path):
    scores().to_csv(tmp_path / "people.csv", index=False)
    stored = open_store().find("unlearn")
    status, _, error = leaklab(f"audit {tmp_path / 'people.csv'} --target y --study unlearn --max-advantage 0.3")
    assert (status, "max-advantage" in error) == (2, True)
    assert open_store().find("unlearn") == stored


def test_the_form_preselects_nothing():
    app = uploaded(scores().to_csv(index=False))
    named(app.selectbox, "The model predicts").select("y")
    named(app.pills, "What to test").select("unlearn").run()
    named(app.selectbox, "Model").select("own").run()
    for words, option in {
        "who is who": "group",
        "withdrew": "withdrawn",
        "never took part": "unseen",
        "model before": "before",
        "model after": "after",
    }.items():
        (menu,) = (each for each in app.selectbox if words in each.label)
        assert (menu.value, can_start(app)) == (None, False)
        menu.select(option).run()
    assert can_start(app)
    assert not can_start(named(app.selectbox, menu.label).select("before").run())
