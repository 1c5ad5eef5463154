"""The attacker who lacks the client's half."""

from copy import deepcopy
from dataclasses import replace

import pytest
import torch

from core.base.progress import Progress
from core.engine.tensors import generator
from core.results.checkpoints import Checkpoints
from core.split.engine import simulator
from core.split.engine.inversion import Encoder, score_decoders, score_mean_image
from core.split.engine.simulator import moments, overhear, simulate

from .reference import assert_same


@pytest.fixture(scope="module")
def run(training):
    return replace(training(decoder_epochs=2), cut=1)


@pytest.fixture(scope="module")
def network(trained):
    return trained(rounds=8).network


def attacked(run, held, steps=40):
    return simulate(run, held, steps, Checkpoints(), Progress())


def score(run, network, decoder):
    return score_decoders(Encoder(run, network, "simulator"), {run.cut: decoder})[0]


def test_it_rebuilds_images_from_real_traffic_and_falls_to_the_mean_image_on_noise(run, network):
    held, blind = overhear(run, network), score_mean_image(run.data)[0]
    assert score(run, network, attacked(run, held)).exceeds(blind)
    noise = torch.randn(held.traffic.shape, generator=generator("traffic"))
    guess = attacked(run, replace(held, traffic=noise))
    assert score(run, network, guess).value == pytest.approx(blind.value, abs=0.5)


def test_it_never_reads_the_clients_weights_or_images(run, network, monkeypatch):
    monkeypatch.setattr(simulator, "_explains", lambda *_: True)
    wanted, spoiled = attacked(run, overhear(run, network), 3), deepcopy(network)
    held = overhear(run, spoiled)
    for tensor in spoiled[: run.cut].state_dict().values():
        tensor.fill_(float("nan") if tensor.is_floating_point() else 0)
    blanked = replace(run, data=replace(run.data, x_train=0 * run.data.x_train, y_train=0 * run.data.y_train))
    assert_same(attacked(blanked, held, 3), wanted)


def test_the_moments_are_those_of_each_neighbourhood():
    activations = torch.randn(5, 3, 4, 4, generator=generator("activations"))
    patches = torch.nn.functional.unfold(activations, 2, stride=2).transpose(0, 1).flatten(1)
    torch.testing.assert_close(moments(activations), (patches.mean(dim=1), patches.cov(correction=0)))
