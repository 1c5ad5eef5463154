import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from core.base import stats
from core.engine.tensors import generator
from core.split.engine import marvell
from core.split.engine.defences import Defence, clip, distance_correlation
from core.split.parts import IMAGE_DEFENCES, LABEL_DEFENCES

from .reference import assert_same


def normal(*shape, label="values"):
    return torch.randn(shape, generator=generator(label))


@pytest.mark.parametrize("name", IMAGE_DEFENCES + LABEL_DEFENCES)
def test_a_defence_changes_training_unless_its_strength_is_zero(trained, name):
    def network(defence):
        return trained("sl", 2, defence, rounds=1).network

    undefended = network(Defence())
    assert_same(network(Defence(name, 0)), undefended)
    with pytest.raises(AssertionError):
        assert_same(network(Defence(name, 1)), undefended)


@pytest.mark.parametrize("name", IMAGE_DEFENCES + LABEL_DEFENCES)
def test_at_zero_strength_nothing_on_the_wire_changes(name):
    defence, tensor, random = Defence(name, 0), 5 * normal(6, 4, 8, 8), generator("noise")
    assert torch.equal(defence.send(tensor, random), tensor)
    assert torch.equal(defence.reply(tensor, torch.arange(6) < 3, random), tensor)
    assert defence.penalty(tensor, tensor) == 0


@pytest.mark.parametrize("name", ["noise", "clipped_noise"])
@pytest.mark.parametrize("sigma", [0.1, 8])
def test_activation_noise_has_deviation_sigma(name, sigma):
    defence, activations = Defence(name, sigma), 3 * normal(50, 8, 16, 16)
    noise = defence.send(activations, generator("noise")) - defence.signal(activations)
    assert float(noise.std()) == pytest.approx(sigma, rel=4 / math.sqrt(2 * noise.numel()))
    assert abs(float(noise.mean())) < 4 * sigma / math.sqrt(noise.numel())


@given(scale=st.floats(1e-3, 1e3))
def test_clipping_bounds_the_length_and_leaves_short_activations_alone(scale):
    activations = scale * normal(4, 2, 4, 4)
    before, after = (tensor.flatten(1).norm(dim=1) for tensor in (activations, clip(activations)))
    torch.testing.assert_close(after, before.clamp(max=math.sqrt(32)))


def added(name, strength, gradients, in_group, draws=200):
    random = generator("noise")
    replies = [Defence(name, strength).reply(gradients, in_group, random) for _ in range(draws)]
    return (torch.stack(replies) - gradients).flatten(2)


@pytest.fixture
def two_groups():
    in_group = torch.arange(64) % 4 == 0
    return normal(64, 2, 4, 4) * (1 + in_group[:, None, None, None]) + 2 * in_group[:, None, None, None], in_group


def test_gradient_noise_is_so_many_times_the_longest_gradient(two_groups):
    longest = two_groups[0].flatten(1).norm(dim=1).max()
    length = added("gradient_noise", 3, *two_groups).square().sum(dim=2).mean().sqrt()
    assert float(length) == pytest.approx(float(3 * longest), rel=0.01)


def test_max_norm_makes_every_gradient_as_long_as_the_longest(two_groups):
    flat = two_groups[0].flatten(1)
    squares = (flat + added("max_norm", 1, *two_groups, draws=2000)).square().sum(dim=2).mean(dim=0)
    torch.testing.assert_close(squares, flat.square().sum(dim=1).max().expand(64), rtol=0.15, atol=0)


def test_marvells_noise_has_its_stated_power_and_hides_the_groups(two_groups):
    flat, in_group = two_groups[0].flatten(1), two_groups[1]
    gap, noise = flat[in_group].mean(dim=0) - flat[~in_group].mean(dim=0), added("marvell", 16, *two_groups)
    assert float(noise.square().sum(dim=2).mean()) == pytest.approx(float(16 * gap @ gap), rel=0.06)
    assert stats.auc("auc", flat @ gap, in_group).value == 1
    assert stats.auc("auc", ((flat + noise) @ gap).flatten(), in_group.repeat(200)).value < 0.6


def test_marvell_leaves_a_batch_of_one_group_alone():
    gradients = normal(5, 2, 4, 4)
    assert torch.equal(Defence("marvell", 4).reply(gradients, torch.ones(5, dtype=bool), generator(0)), gradients)


@pytest.mark.parametrize(
    ("share", "variances", "dimensions", "power"),
    [(0.5, (0.01, 0.01), 100, 1), (0.2, (0.001, 0.02), 500, 4), (0.6, (0.03, 0.002), 50, 16), (0.4, (0.1, 1), 8, 0.5)],
)
def test_marvells_solution_is_as_good_as_a_general_solvers(share, variances, dimensions, power):
    groups = marvell.Group(share, variances[0]), marvell.Group(1 - share, variances[1])

    def spent(noises):
        pairs = zip(groups, noises, strict=True)
        return sum(group.share * (noise.along + (dimensions - 1) * noise.across) for group, noise in pairs)

    def noises(logs):  # any four positive numbers with along >= across, scaled to the power
        a, b, c, d = np.exp(logs)
        scale = power / spent((marvell.Variances(a + b, b), marvell.Variances(c + d, d)))
        return marvell.Variances(scale * (a + b), scale * b), marvell.Variances(scale * (c + d), scale * d)

    general = min(
        minimize(lambda logs: marvell.divergence(groups, noises(logs), dimensions), start, bounds=[(-25, 5)] * 4).fun
        for start in np.random.default_rng(0).normal(-2, 2, (8, 4))
    )
    ours = [
        marvell.Variances(*noise)
        for noise in marvell.solve(*torch.tensor(groups, dtype=torch.float32).T, dimensions, power).tolist()
    ]
    assert spent(ours) == pytest.approx(power)
    assert marvell.divergence(groups, ours, dimensions) <= general * 1.01


def test_distance_correlation_equals_its_definition():
    x, y = normal(20, 5), normal(20, 7, label="other")
    a, b = (d - d.mean(axis=0) - d.mean(axis=1)[:, None] + d.mean() for d in (cdist(x, x), cdist(y, y)))
    plain = math.sqrt((a * b).mean() / math.sqrt((a * a).mean() * (b * b).mean()))
    assert float(distance_correlation(x, y)) == pytest.approx(plain, abs=1e-3)
    assert float(distance_correlation(x, 3 * x + 1)) == pytest.approx(1, abs=1e-3)
