"""The attack and the cost are fair to every method, a user's own included."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from core import LeaklabError, UnlearnSpec, load, run
from core.base import stats
from core.reports.report import report
from core.studies import make_spec, open_store
from core.unlearn.engine import informed, outsider
from core.unlearn.parts import METHODS, ORDINARY
from core.unlearn.spec import found
from core.unlearn.view import verdicts
from core.unlearn.view.case import View

from .small import SMALL, request_of

AUDITED = {"dataset": "german", "rows": 400, "clients": 1, "rates": [0.1], "shadows": 12, "repeats": 2, "device": "cpu"}
MODELS = {
    "mlp": {
        "hidden": 12,
        "rounds": 20,
        "local_steps": 2,
        "unlearning_rounds": 1,
        "audits": 5,
        "methods": ["federaser"],
    },
    "logistic": {
        "rounds": 30,
        "unlearning_rounds": 1,
        "audits": 10,
        "methods": ["newton"],
        "tune": False,
    },
}


def noisy(scale, chance=1.0):
    def method(model, data):
        if torch.rand(()) < chance:
            for weights in model.parameters():
                weights.data += scale * weights.data.std() * torch.randn_like(weights)
        return model

    return method


def remove_others(model, data):
    """Really unlearn, but the wrong people, by the method that truly forgets on this model."""
    others = data.retained & (torch.rand(len(data.y)) < 0.3)
    return METHODS[data.spec.methods[0]].function(model, replace(data, forgotten=others))


FORGETTING_NOBODY = {"same": lambda model, data: model, "others": remove_others, "rarely wild": noisy(30, 0.1)}
FORGETTING_NOBODY |= {f"noise {scale}": noisy(scale) for scale in (0.3, 1, 3)}


@pytest.fixture(scope="module", params=MODELS)
def audited(request, tmp_path_factory):
    spec = UnlearnSpec(**AUDITED | MODELS[request.param], model=request.param)
    return View(run(spec, store=open_store([tmp_path_factory.mktemp("audited")]), methods=FORGETTING_NOBODY), 0.1)


def test_a_method_that_forgets_nobody_is_never_not_found(audited):
    words = {
        name: {verdicts.by_audit(audited, name, audit).word for audit in audited.audits} for name in FORGETTING_NOBODY
    }
    assert set.union(*words.values()) == {"Still found", "Cannot tell"}
    assert words["same"] == {"Still found"}
    assert words["noise 3"] == {"Cannot tell"}


def test_a_method_that_does_forget_is_not_found_and_retraining_is_at_chance(audited):
    assert "Not found" in {verdicts.by_audit(audited, audited.spec.methods[0], audit).word for audit in audited.audits}
    assert not any(found(audited.score(audit.name, "retrain")) for audit in audited.audits)


def test_an_untouched_model_scores_as_the_original(audited):
    for metric in (name for audit in audited.audits for name in (audit.name, audit.control)):
        ours, original = (audited.score(metric, method) for method in ("same", "original"))
        assert replace(ours, at={}) == replace(original, at={})
        assert audited.score(metric, "rarely wild").value > original.value - 0.08


def test_every_curve_starts_at_the_original_and_ends_at_the_result(audited):
    method = "newton" if audited.spec.model == "logistic" else "noise 1"
    for metric in (ORDINARY.name, ORDINARY.control, "balanced_accuracy"):
        first, *_, last = audited.curve(metric, method)
        ends = [audited.score(metric, each).value for each in ("original", method)]
        assert [first.value, last.value] == pytest.approx(ends, abs=1e-5)


def test_a_few_wrecked_shadow_models_do_not_spoil_the_fit():
    rng = np.random.default_rng(0)
    members = informed.draw_members(132, 10, 4, rng)
    logits = rng.normal(size=members.shape) + 10 * rng.normal(size=40) + 2 * members
    wrecked = logits + np.isin(np.arange(132), [3, 14, 25])[:, None] * 300 * rng.normal(size=members.shape)
    clean, spoiled = (
        stats.auc("auc", informed.likelihood_ratios(each[:32], members[:32], each[32:]).ravel(), members[32:].ravel())
        for each in (logits, wrecked)
    )
    assert spoiled.value > clean.value - 0.02 > 0.85


@pytest.mark.parametrize("forget", ["rows", "person", "client", "group"])
def test_a_control_keeps_the_audited_people_and_the_size_of_the_request(forget):
    request = request_of(forget=forget)
    inside, outside = (np.arange(len(request.eligible)) == person for person in np.flatnonzero(request.eligible)[:2])
    cases, controls = np.split(request.controlled(request.trial(0, inside, outside), inside, 0).forgotten, 2)
    np.testing.assert_array_equal(cases.sum(axis=1), controls.sum(axis=1))
    assert cases[:, inside].all()
    assert not controls[:, inside | outside].any()


@pytest.mark.parametrize("forget", ["rows", "person", "client", "group"])
def test_the_outsiders_three_roles_are_what_they_are_called(forget):
    request = request_of(forget=forget, model="mlp", skew=0.5)
    trial, cases = outsider.draw(request, 0)
    for q, (strangers, stayers, leavers) in enumerate(cases):
        assert not trial.present[strangers].any()
        assert trial.retained[q, stayers].all()
        assert trial.forgotten[q, leavers].all()
        assert request.eligible[np.concatenate(cases[q])].all()
        assert forget != "client" or len(set(trial.owners[np.concatenate(cases[q])])) == 1


@pytest.mark.parametrize("model", ["mlp", "logistic"])
def test_no_cost_depends_on_the_cap_once_the_standard_is_met(model):
    settings = {
        "dataset": "german",
        "model": model,
        "clients": 2,
        "rounds": 30,
        "rates": [0.05 if model == "mlp" else 0.2],
        "repeats": 2,
        "shadows": 0,
    }
    settings |= {
        "methods": ["federaser", "gradient_difference"] if model == "mlp" else [],
        "step_sizes": 1,
        "device": "cpu",
    }
    short, long = (View(run(UnlearnSpec(**settings, unlearning_rounds=cap)), settings["rates"][0]) for cap in (20, 40))
    met = [row.at for method in short.models[1:] for row in short.rows("reached", method, by_seed=True) if row.value]
    assert len({at["method"] for at in met}) >= 2
    # On the MLP the stopping rule has ended the method, so the model itself is the same.
    metrics = ["rounds", "bytes", "reached", *(["f1", "balanced_accuracy", "residual"] if model == "mlp" else [])]
    for at, metric in product(met, metrics):
        assert short.rows(metric, at["method"], seed=at["seed"]) == long.rows(metric, at["method"], seed=at["seed"])
    for method in (method for method in short.models[1:] if short.runs("reached", method) == 2):
        if verdicts.works(short, method) and verdicts.works(long, method):  # Any other is charged all that it ran.
            assert verdicts.work(short, method) == verdicts.work(long, method)


def test_a_method_of_ones_own_is_run_anew_kept_apart_and_reported():
    spec, scale = UnlearnSpec(**SMALL, shadows=0, methods=["kl"]), [0.5]

    def scaled(model, data):
        for weights in model.parameters():
            weights.data *= scale[0]
        return model

    first, again, without = run(spec, methods={"scaled": scaled}), run(spec, methods={"scaled": scaled}), run(spec)
    scale[0] = 0.1
    other = run(spec, methods={"scaled": scaled})
    assert first.key == again.key
    assert len({first.key, other.key, without.key}) == 3
    assert View(load(first.key), 0.05).methods == ["scaled", "kl"]
    assert first.select("f1", method="kl") == without.select("f1", method="kl")
    assert "methods={&#39;scaled&#39;: your_function}" in report([first])


@pytest.mark.parametrize(
    ("study", "settings", "given", "sentence"),
    [
        ("unlearn", {"model": "forest"}, {"mine": abs}, "must be logistic or mlp"),
        ("unlearn", {}, {"kl": abs}, "another name"),
        ("unlearn", {}, {"<b>": abs}, "cannot be called"),
        ("unlearn", {}, {"mine": 3}, "must be a function"),
        ("unlearn", {}, ["kl"], "must map names to functions"),
        ("unlearn", SMALL, {"mine": lambda model, data: None}, "must return a torch module"),
        ("cut", {}, {"mine": abs}, "takes no methods"),
    ],
)
def test_a_wrong_method_gets_a_sentence(study, settings, given, sentence):
    with pytest.raises(LeaklabError, match=sentence):
        run(make_spec(study, settings), methods=given)
