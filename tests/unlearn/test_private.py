"""DP-SGD's clipping, noise and accountant agree with Opacus's, and without them it is plain training."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from opacus import GradSampleModule
from opacus.accountants import PRVAccountant
from opacus.optimizers import DPOptimizer
from torch.nn.functional import binary_cross_entropy_with_logits

from core.base.metrics import DELTA
from core.base.progress import Progress
from core.unlearn.engine import private
from core.unlearn.engine.networks import Perceptron

from .small import engine_of, request_of

pytestmark = pytest.mark.filterwarnings("ignore:Full backward hook", "ignore::RuntimeWarning:opacus")
PRIVATE = {"model": "mlp", "hidden": 8, "methods": ["dp_sgd"], "rates": [0.1], "tune": False}
ONE_STEP = PRIVATE | {"clients": 1, "local_steps": 1, "private_rounds": 1, "l2": 0}


def private_weights(request):
    engine, trials = engine_of(request), [request.trial(0)]
    start = engine.network.initial(0)[None, None]
    return private.train_privately(request, engine._clients(trials), trials, start, [4])[0, 0]


@pytest.fixture
def noise(monkeypatch):
    return lambda multiplier: monkeypatch.setattr(private, "noise_multiplier", lambda *_: multiplier)


@pytest.mark.parametrize(("epsilon", "steps"), [(1, 40), (4, 40), (16, 40), (4, 5)])
def test_our_epsilon_is_opacuss(epsilon, steps):
    accountant = PRVAccountant()
    accountant.history = [(private.noise_multiplier(epsilon, steps), 1.0, steps)]
    assert accountant.get_epsilon(DELTA, eps_error=epsilon / 200) == pytest.approx(epsilon, rel=0.01)


def test_without_noise_and_clipping_it_is_plain_training(noise):
    noise(0)
    request = request_of(**PRIVATE, clients=3, rounds=4, private_rounds=4, clip=1e9)
    (outcomes,), x = engine_of(request).unlearn([request.trial(0)], Progress())[0], request.data.test.x
    np.testing.assert_allclose(outcomes["", "dp_sgd"].predict(x), outcomes["", "original"].predict(x), atol=1e-4)


def test_a_clipped_step_is_opacuss(noise):
    """Opacus has one bound for all rows. With as many of each class, so have we."""
    noise(0)
    request = request_of(**ONE_STEP, clip=0.5)
    train = request.data.train
    even = np.sort(np.concatenate([np.flatnonzero(train.y == label)[:60] for label in (0, 1)]))
    request = replace(request, data=replace(request.data, train=replace(train[even], people=np.arange(120))))
    network = Perceptron(train.x.shape[1], 8)
    model = network.module(network.initial(0))
    sampled = GradSampleModule(deepcopy(model))
    plain = torch.optim.SGD(sampled.parameters(), request.spec.learning_rate)
    optimiser = DPOptimizer(plain, noise_multiplier=0, max_grad_norm=0.5, expected_batch_size=120)
    x, y = torch.tensor(train.x[even]), torch.tensor(train.y[even]).float()
    binary_cross_entropy_with_logits(sampled(x), y).backward()
    lengths = sum(each.grad_sample.flatten(1).square().sum(1) for each in sampled.parameters()).sqrt()
    assert (lengths > 0.5).sum() > 0
    optimiser.step()
    torch.testing.assert_close(network.module(private_weights(request))(x), sampled(x), atol=1e-5, rtol=1e-4)


def test_the_noise_has_the_size_that_opacus_adds(noise):
    request, weights = request_of(**ONE_STEP | {"hidden": 128}, clip=0.5), []
    for multiplier in (0, 3):
        noise(multiplier)
        weights.append(private_weights(request))
    theirs = torch.nn.Parameter(torch.zeros(len(weights[0])))
    theirs.grad_sample, rows = torch.zeros(1, len(theirs)), len(request.data.train.y)
    settings = {"noise_multiplier": 3, "max_grad_norm": 0.5, "generator": torch.Generator().manual_seed(0)}
    DPOptimizer(torch.optim.SGD([theirs], request.spec.learning_rate), expected_batch_size=rows, **settings).step()
    assert (weights[1] - weights[0]).std() == pytest.approx(theirs.std().item(), rel=4 / len(theirs) ** 0.5)


def test_a_person_with_many_wild_rows_moves_a_step_by_at_most_twice_the_bound(noise):
    """To replace a person is to remove one and to add another."""
    noise(0)
    request = request_of(**ONE_STEP)
    train = request.data.train
    theirs = replace(train, people=(np.arange(len(train.y)) - 9).clip(min=0))
    wild = replace(theirs, x=theirs.x * np.where(theirs.people == 0, -50, 1)[:, None].astype(np.float32))
    one, other = (private_weights(replace(request, data=replace(request.data, train=each))) for each in (theirs, wild))
    moved = (one - other).norm() * len(train.y) / request.spec.learning_rate
    assert 0.1 < moved <= 2 * request.spec.clip
