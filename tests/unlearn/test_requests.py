import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import LeaklabError, UnlearnSpec, run
from core.base.settings import parse_settings
from core.data.tables import load_table
from core.studies import make_spec
from core.unlearn.engine.data import prepare
from core.unlearn.engine.requests import read_request

from ..earlier import of_revision
from .small import SMALL, request_of

HEART = load_table("heart")


@given(st.integers(2, 50), st.floats(0, 1), st.integers(0, 99))
def test_clients_are_of_equal_size_and_a_larger_request_holds_the_smaller(clients, skew, seed):
    spec = UnlearnSpec(**SMALL, clients=clients, skew=skew)
    trial = read_request(spec, prepare(spec, HEART)).trial(seed)
    assert np.ptp(np.bincount(trial.owners, minlength=clients)) <= 1
    assert list(trial.forgotten.sum(axis=1)) == [round(rate * len(trial.owners)) for rate in spec.rates]
    assert not (trial.forgotten[0] & ~trial.forgotten[1]).any()


def test_skew_parts_the_labels():
    def spread(skew):
        request = request_of(dataset="german", skew=skew)
        owners = request.trial(0).owners
        return np.ptp(np.bincount(owners, request.data.train.y) / np.bincount(owners))

    assert spread(0) < 0.2 < spread(0.5) < spread(1) == 1


@given(st.sampled_from(["rows", "person", "client", "group"]), st.integers(0, 99))
def test_a_persons_rows_stay_on_one_side_of_every_split(forget, seed):
    people = np.random.default_rng(seed).permutation(len(HEART.labels)) // 3
    values = np.column_stack([people, HEART.values[:, 1:]])  # the first column now tells whose row it is
    spec = UnlearnSpec(**SMALL, forget=forget, seed=seed, skew=0.5)
    data = prepare(spec, replace(HEART, values=values, people=people))
    sides = [set(rows.values[:, 0]) for rows in (data.train, data.validation, data.test)]
    assert sum(map(len, sides)) == len(set.union(*sides)) == 101
    trial = read_request(spec, data).trial(seed)
    assert len(set(zip(data.train.values[:, 0], trial.owners, *trial.forgotten, strict=True))) == len(sides[0])


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        (
            "forget=group group_column=sex group_value=Femal",
            "no training row whose sex is 'Femal'; did you mean 'Female'",
        ),
        ("forget=group group_column=age group_value=7", "no training row whose age is '7'"),
        ("forget=group group_column=agee group_value=7", "no column 'agee'; did you mean 'age'"),
        ("forget=group group_column=sex", "must be given together"),
        ("forget=columns columns=age,chol", "no column 'chol'"),
        ("forget=client clients=1", "nobody is left"),
        ("dataset=german forget=client clients=2 skew=1 repeats=9", "removes every row whose credit risk is Bad"),
        ("dataset=adult forget=group group_column=income group_value=Over_$50K", "every row whose income is Over"),
    ],
)
def test_a_request_that_cannot_be_answered_gets_a_sentence(settings, sentence):
    given = parse_settings(pair.replace("Over_", "Over ") for pair in settings.split())
    with pytest.raises(LeaklabError, match=sentence):
        run(make_spec("unlearn", SMALL | given))


def test_a_value_with_a_comma_names_its_group():
    given = parse_settings(["group_column=status and sex", "group_value=Man, single"])
    assert request_of(dataset="german", forget="group", **given).group.name == "status and sex is Man, single"


@pytest.mark.parametrize("model", ["logistic", "forest"])
def test_a_group_of_one_is_forgotten_without_an_attack(model):
    ages, counts = np.unique(request_of().data.train.values[:, 0], return_counts=True)
    group = {"forget": "group", "group_column": "age", "group_value": f"{ages[counts == 1][0]:g}"}
    result = run(UnlearnSpec(**SMALL | group, model=model))
    assert result.one("residual", method="original").n == 1
    assert not result.select("canary_auc")


@pytest.mark.parametrize("tune", [False, True])
def test_a_method_that_diverges_ends_collapsed_and_finite(tune):
    wild = {"unlearning_step": 10, "unlearning_rounds": 40, "l2": 0.1, "tune": tune, "step_sizes": 9, "rates": [0.3]}
    result = run(UnlearnSpec(**SMALL | wild))
    json.dumps([result.to_json(), result.details], allow_nan=False)
    assert result.one("collapsed", method="gradient_ascent").value == 1
    assert [row.value for row in result.select("tuned_collapsed", method="gradient_ascent")] == [0] * tune
    assert result.one("collapsed", method="retrain").value == 0


def test_the_residual_is_zero_for_retraining_alone(tiny):
    for row in tiny("unlearn").select("residual"):
        assert (row.value == 0) == (row["method"] == "retrain")


def test_a_method_that_does_nothing_is_the_original_and_takes_no_round(tiny):
    result = tiny("unlearn")
    idle = [row for row in result.select("did_nothing", by_seed=True) if row.value]
    assert idle
    for row in idle:
        assert result.one("tuned_rounds", **row.at).value == result.one("tuned_bytes", **row.at).value == 0
        assert (
            result.one("tuned_residual", **row.at).value
            == result.one("residual", **row.at | {"method": "original"}).value
        )


def test_a_result_of_revision_1_opens_and_its_spec_gives_its_numbers_again():
    old = of_revision("unlearn", 1)
    assert (old.provenance.revision, old.spec.tune, old.spec.shadows) == (1, False, 0)
    new = run(old.spec.model_copy(update={"rates": (0.05,), "device": "cpu"}))
    for method in ("original", "gradient_ascent", "gradient_difference", "kl"):
        before, after = (each.one("residual", method=method, rate=0.05) for each in (old, new))
        assert after.value == pytest.approx(before.value, abs=1e-4)


def test_a_given_step_size_is_used_as_it_is():
    assert UnlearnSpec().tune
    assert not UnlearnSpec(unlearning_step=0.2).tune
    assert UnlearnSpec(unlearning_step=0.2, tune=True).changes() == {"unlearning_step": 0.2, "tune": True}
