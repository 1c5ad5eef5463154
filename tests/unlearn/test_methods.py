import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from benchmarks.plain_unlearn import Plain
from core.unlearn.engine import tuning
from core.unlearn.engine.methods import Training
from core.unlearn.engine.networks import Linear
from core.unlearn.engine.plain import unlearn_plainly
from core.unlearn.parts import GRADIENT_METHODS

from .small import request_of, weights_of

CONVERGED = {"dataset": "german", "tune": False, "rounds": 500, "local_steps": 1, "learning_rate": 1, "l2": 0.03}


def tensors(request):
    return torch.tensor(request.data.train.x), torch.tensor(request.data.train.y, dtype=torch.float32)


def balanced_losses(x, y, weights):
    balance = torch.where(y > 0, 0.5 / y.mean(), 0.5 / (1 - y.mean()))
    return binary_cross_entropy_with_logits(x @ weights, y, balance, reduction="none")


def descend(loss, weights, steps, step_size):
    for _ in range(steps):
        weights = weights - step_size * torch.func.grad(loss)(weights)
    return weights


def test_one_client_fedavg_equals_central_training():
    request = request_of(clients=1)
    spec, (x, y) = request.spec, tensors(request)

    def loss(weights):
        return balanced_losses(x, y, weights).mean() + spec.l2 / 2 * weights @ weights

    central = descend(loss, torch.zeros(x.shape[1]), spec.rounds * spec.local_steps, spec.learning_rate)
    np.testing.assert_allclose(weights_of(request, [request.trial(0)])[0][0]["original"], central, atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"clients": 4},
        {"clients": 50, "skew": 1, "rates": [0.5], "rounds": 2, "unlearning_rounds": 1},  # empties some clients
        {"forget": "client", "skew": 0.5},
        {"forget": "group"},
        {"forget": "person"},
        {"forget": "columns"},
    ],
    ids=str,
)
def test_the_batched_grid_equals_a_plain_loop(settings):
    request = request_of(**settings)
    trials, methods = [request.trial(seed) for seed in (0, 1)], GRADIENT_METHODS[: 1 if request.sizes[0] == 0 else None]
    if request.spec.clients == 50:
        assert len(set(trials[0].owners[trials[0].retained[0]])) < 50
    for trial, cases in zip(trials, weights_of(request, trials), strict=True):
        for ours, plain in zip(cases, Plain(request, trial).every_method(methods), strict=True):
            for method, weights in plain.items():
                np.testing.assert_allclose(ours[method], weights, atol=2e-5)


@pytest.mark.parametrize("method", ["gradient_ascent", "gradient_difference", "kl"])
def test_each_method_descends_its_stated_loss(method):
    request = request_of(clients=3, local_steps=1, unlearning_step=0.5)
    (x, y), trial = tensors(request), request.trial(1)
    found, gone = weights_of(request, [trial])[0][1], torch.tensor(trial.forgotten[1])
    original = torch.tensor(found["original"])

    def loss(weights):
        losses, before, after = balanced_losses(x, y, weights), x @ original, x @ weights
        kl = sum((sign * before).sigmoid() * (logsigmoid(sign * before) - logsigmoid(sign * after)) for sign in (1, -1))
        keeping = {"gradient_ascent": 0, "gradient_difference": losses[~gone].mean(), "kl": kl[~gone].mean()}
        return keeping[method] - losses[gone].mean()

    np.testing.assert_allclose(found[method], descend(loss, original, 3, 0.5), atol=1e-5)


@pytest.mark.parametrize(
    "settings", [{"clients": 3}, {"forget": "client", "skew": 0.5}, {"forget": "columns"}], ids=str
)
def test_the_fast_path_equals_each_methods_plain_function(settings):
    request = request_of(tune=False, **settings)
    trial, unit = request.trial(0), np.eye(request.data.train.x.shape[1], dtype=np.float32)
    for q, fast in enumerate(weights_of(request, [trial])[0]):
        for name in request.spec.chosen_methods:
            model = Linear(len(unit)).module(torch.tensor(fast["original"]))
            plain = unlearn_plainly(name, model, Training(model, torch.empty(0)), request, trial, q)
            np.testing.assert_allclose(plain.predict(unit), fast[name], atol=2e-5)


def test_choosing_methods_changes_none_of_them():
    every, chosen = request_of(), request_of(methods=["kl"])
    (all_five, _), (one, _) = (weights_of(request, [request.trial(0)])[0] for request in (every, chosen))
    assert one.keys() == {"original", "retrain", "kl", "tuned_kl"}
    np.testing.assert_allclose(one["kl"], all_five["kl"], atol=1e-6)


def test_retraining_owes_nothing_to_the_forgotten_rows():
    request = request_of()
    trial, train = request.trial(0), request.data.train
    gone = np.flatnonzero(trial.forgotten[0])
    other = replace(request, data=request.data.with_training_rows(gone, train.values[gone - 1], ~train.y[gone]))
    found, changed = (weights_of(each, [trial])[0][0] for each in (request, other))
    np.testing.assert_array_equal(changed["retrain"], found["retrain"])
    assert not np.allclose(changed["original"], found["original"])


def test_a_forgotten_column_has_no_weight():
    request = request_of(forget="columns", columns=["chest pain"])
    found, gone = weights_of(request, [request.trial(0)])[0][0], ~request.cases[0].features
    assert gone.sum() == 4
    assert found["original"][gone].all()
    assert not any(found[method][gone].any() for method in ("retrain", "finetune", "tuned_finetune"))


def test_a_converged_model_is_scikit_learns():
    request = request_of(**CONVERGED)
    train = request.data.train
    theirs = LogisticRegression(C=1 / (0.03 * len(train.y)), class_weight="balanced", fit_intercept=False, tol=1e-9)
    ours = weights_of(request, [request.trial(0)])[0][0]["original"]
    np.testing.assert_allclose(ours, theirs.fit(train.x.astype(float), train.y).coef_[0], atol=1e-4)


@pytest.mark.parametrize("forget", ["rows", "person", "client", "group"])
def test_a_newton_step_on_a_converged_model_lands_nearer_to_retraining_than_doing_nothing(forget):
    request = request_of(**CONVERGED, forget=forget)
    for cases in weights_of(request, [request.trial(seed) for seed in range(3)]):
        for found in cases:
            newton, nothing = (np.linalg.norm(found[method] - found["retrain"]) for method in ("newton", "original"))
            assert newton < nothing / 4


def test_tuning_takes_the_earliest_and_smallest_of_the_equally_good():
    scores = torch.tensor([[[5, 1.05], [5, 1.05]], [[3, 1], [1.05, 1]], [[1, 2], [torch.inf, 2]]])
    assert tuning.choose(scores, tie=0.1).tolist() == [[1, 1], [0, 0]]
    assert tuning.choose(scores, tie=0).tolist() == [[2, 0], [1, 0]]


def test_tuning_closes_a_planted_gap_and_leaves_a_model_without_one_alone():
    request = request_of(dataset="german", rounds=50, unlearning_rounds=20, rates=[0.2])
    trial, (train, validation) = request.trial(0), (request.data.train, request.data.validation)
    original = weights_of(request, [trial])[0][0]["original"]

    def loss(weights, x, y):
        return np.logaddexp(0, np.where(y, -1, 1) * (x @ weights))

    losses = loss(original, train.x, train.y)
    easy, hard = (replace(trial, forgotten=rows[None]) for rows in (losses < 0.25, losses > 1))
    closed, alone = (cases[0] for cases in weights_of(request, [easy, hard]))
    gone, usual = easy.forgotten[0], loss(original, validation.x, validation.y).mean()
    before, after = (
        loss(closed[name], train.x, train.y)[gone].mean() for name in ("original", "tuned_gradient_difference")
    )
    assert before + 0.05 < after < usual + 0.1
    np.testing.assert_array_equal(alone["tuned_gradient_ascent"], alone["original"])  # ascent could only widen that gap


FLOWER = """
import json, sys, numpy
from flwr.server.strategy.aggregate import aggregate
for line in sys.stdin:
    updates = [([numpy.array(weights)], count) for weights, count in json.loads(line)]
    print(json.dumps(aggregate(updates)[0].tolist()), flush=True)
"""


@pytest.mark.slow
def test_fedavg_agrees_with_flowers_aggregation(tmp_path):
    """Flower pins other versions of our dependencies, so it serves from an environment of its own."""
    python = tmp_path / "flower" / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "flower"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", "flwr"], check=True)
    request = request_of(clients=7, skew=0.8, rounds=10)
    trial = request.trial(0)
    assert len(set(np.bincount(trial.owners[trial.retained[1]]))) > 2  # or any mean would do
    with subprocess.Popen([python, "-c", FLOWER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def flower(weights, counts):
            updates = [(own.tolist(), count) for own, count in zip(weights, counts, strict=True)]
            print(json.dumps(updates), file=server.stdin, flush=True)
            return torch.tensor(json.loads(server.stdout.readline()))

        theirs = Plain(request, trial, flower).train(1)
    np.testing.assert_allclose(weights_of(request, [trial])[0][1]["retrain"], theirs, atol=1e-5)
