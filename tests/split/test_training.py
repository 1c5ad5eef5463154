import os
import subprocess
import sys
from functools import cache

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core import CutSpec, LeaklabError
from core.base import paths
from core.engine.tensors import generator
from core.split.engine.batches import augment, partition
from core.split.engine.costs import cost_rows
from core.split.engine.resnet import Projection, resnet18
from core.split.engine.training import step_size

from . import reference
from .reference import CUTS, assert_same

PLAIN = {"schedule": "constant", "skew": 0.5}  # skewed, so that the clients' weights in the average differ
BOTH = ("client", "server")


@pytest.fixture(scope="module")
def unsplit(training):
    """A function from the halves that are averaged to the textbook's network, trained whole and only once."""
    return cache(lambda averaged: reference.train(training(**PLAIN), None, averaged))


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize(("method", "averaged"), [("sl", ()), ("sflv1", BOTH)])
def test_split_learning_equals_unsplit_training_and_sflv1_fedavg(training, trained, unsplit, method, averaged, cut):
    assert_same(unsplit(averaged), reference.train(training(method, cut, **PLAIN), cut, averaged))
    assert_same(unsplit(averaged), trained(method, cut, **PLAIN).network)


def test_sflv2_averages_the_clients_half_only(training, trained):
    def turns(round_):
        return torch.randperm(3, generator=generator(0, "turns", round_)).tolist()

    textbook = reference.train(training("sflv2", 3, **PLAIN), 3, averaged=("client",), turns=turns)
    assert_same(textbook, trained("sflv2", 3, **PLAIN).network)


def test_one_client_fedavg_equals_central_training(trained):
    assert_same(trained("fl", clients=1).network, trained("centralized").network)


def test_the_comparison_tells_methods_apart(trained):
    with pytest.raises(AssertionError):
        assert_same(trained("fl").network, trained().network)


def test_a_learning_rate_of_one_cycle_rises_then_falls_to_zero():
    assert [step_size(done, 2, "one_cycle") for done in (0, 0.15, 1)] == [0, 2, 0]


@given(clients=st.integers(1, 8), skew=st.sampled_from([0, 0.1, 1]), seed=st.integers(0, 99))
def test_every_image_goes_to_one_client(clients, skew, seed):
    shares = partition(torch.arange(1000) % 10, clients, skew, seed)
    assert len(shares) == clients
    assert torch.cat(shares).sort().values.tolist() == list(range(1000))


def test_skew_concentrates_each_clients_classes():
    labels = torch.arange(5000) % 10

    def top_share(skew):
        return sum(labels[share].bincount().max() for share in partition(labels, 5, skew, 0)) / len(labels)

    assert top_share(0) < 0.15 < 0.3 < top_share(10)


def test_a_client_without_images_is_refused():
    with pytest.raises(LeaklabError, match="skew"):
        partition(torch.arange(100) % 10, 50, 100, 0)


def test_batch_augmentation_equals_padding_and_cropping_each_image():
    images = torch.randint(256, (40, 32, 32, 3), dtype=torch.uint8, generator=generator("images"))
    padded = torch.nn.functional.pad(images.permute(0, 3, 1, 2).float(), (2,) * 4, "replicate").permute(0, 2, 3, 1)
    seen = set()
    for image, wide in zip(augment(images, 2, True, generator("shifts")), padded.byte(), strict=True):
        crops = {(y, x, False): wide[y : y + 32, x : x + 32] for y in range(5) for x in range(5)}
        crops |= {(y, x, True): crop.flip(1) for (y, x, _), crop in crops.items()}
        (match,) = (place for place, crop in crops.items() if torch.equal(crop, image))
        seen.add(match)
    assert len(seen) > 15


def test_a_projection_is_a_strided_convolution():
    projection = Projection(8, 16, 2).double()
    x = torch.randn(5, 8, 32, 32, dtype=torch.double, generator=generator("x"), requires_grad=True)
    outputs = projection(x), torch.conv2d(x, projection.weight, stride=2)
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(y.square().sum(), (x, projection.weight)) for y in outputs))


NARROW = """
import torch
from core.split.engine.resnet import resnet18

network = torch.nn.Sequential(*resnet18(8, 10)).to(memory_format=torch.channels_last)
for step in range(20):
    with torch.autocast("cpu", enabled=step % 4 == 3):
        loss = network(torch.rand(32 - step % 3, 3, 32, 32).to(memory_format=torch.channels_last)).sum()
    loss.backward()
"""


def test_the_narrowest_network_trains_on_two_threads():
    """The crash that `Projection` avoids needs AVX-512 and a second thread."""
    threads = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "PASSIVE"}  # A thread that spins would starve the other.
    done = subprocess.run([sys.executable, "-c", NARROW], cwd=paths.ROOT, env=os.environ | threads)
    assert done.returncode == 0


def test_width_64_is_the_usual_cifar_resnet18():
    assert sum(parameter.numel() for parameter in torch.nn.Sequential(*resnet18(64, 10)).parameters()) == 11_173_962


def test_bytes_on_the_wire_follow_from_the_shapes():
    spec = CutSpec(width=8, clients=2, rounds=3)
    stem = 8 * 3 * 9 + 4 * 8  # a convolution, and batch normalisation with its two statistics
    sent, _ = cost_rows(spec, 100, 10, "sflv1", 1)
    assert sent.value == 3 * 100 * (2 * 4 * 8 * 32 * 32 + 1) + 3 * 2 * 2 * 4 * stem


def test_a_deeper_cut_leaves_more_work_on_the_client():
    shares = [cost_rows(CutSpec(), 100, 10, "sl", cut)[1].value for cut in CUTS]
    assert 0 < shares[0] < shares[1] < shares[2] < shares[3] < 1
