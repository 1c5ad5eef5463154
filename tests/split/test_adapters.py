"""A frozen network's server adapts to noise, and its client can send less."""

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from core import NoiseSpec
from core.base.progress import Progress
from core.engine.tensors import generator
from core.runs.runner import compute
from core.split.engine.adapters import Denoiser, Layout, fit_denoiser
from core.split.engine.batches import DeviceImages
from core.split.engine.check import frozen_audit
from core.split.engine.frozen import Frozen, as_grid
from core.split.engine.photo_decoder import fit_decoder
from core.split.noise.view import sending_less
from core.studies import scene_of

from ..planting import planted


@pytest.fixture(scope="module")
def job():
    return frozen_audit(NoiseSpec, {"cut": 1, "sigmas": (1, 1000), "bottleneck": (8,)})


@pytest.fixture(scope="module")
def result(job):
    return compute(job.spec, job.data)


def test_a_server_that_adapts_keeps_more_answers_and_the_page_rests_on_it(result):
    adapted, plain = (result.series("sigma", metric, defence="noise") for metric in ("adapted_agreement", "agreement"))
    assert adapted[0].value == plain[0].value == 1
    assert adapted[1].exceeds(plain[1])
    scene = scene_of(planted(planted(result, "adapted_agreement", 0.74, sigma=1), "agreement", 0.06, sigma=1))
    assert "74 " in scene.answer(scene.usual)
    assert {row.metric for _, row in scene.chart(scene.usual)[0].numbers} == {"ssim", "adapted_agreement", "agreement"}


def test_a_bottleneck_sends_as_little_as_it_says_for_more_of_the_work(result):
    def costs(**where):
        return [result.one(metric, **where).value for metric in ("bytes", "client_share")]

    (before, plain), (after, more) = costs(sigma=0), costs(defence="bottleneck")
    assert (before, after) == (4 * 8 * 8 * 8, 4 * 8 * 8)
    assert more > plain


@pytest.mark.parametrize(("likeness", "rival"), [(0.5, 1), (0.2, 1000), (0.0, None)])
def test_a_bottleneck_is_compared_with_the_cheapest_noise_that_hides_as_much(result, likeness, rival):
    for sigma, (hides, keeps) in {1: (0.5, 0.9), 1000: (0.2, 0.1)}.items():
        result = planted(planted(result, "ssim", hides, sigma=sigma), "adapted_agreement", keeps, sigma=sigma)
    result = planted(result, "ssim", likeness, defence="bottleneck")
    found = sending_less.rival(result, sending_less.trades(result, "images")[-1])
    assert (found and found.strength) == rival


def test_the_server_gets_no_less_compute_than_the_attacker(job):
    images = job.data.content
    frozen = Frozen(job.spec, images.encoder(), DeviceImages.of(images, torch.device("cpu")), 0)
    sent, views = frozen.examples(1)
    with FlopCounterMode(display=False) as attacker:
        fit_decoder(sent, views, lambda same: same, job.spec, 0, Progress())
    with FlopCounterMode(display=False) as server:
        fit_denoiser(frozen, 1, sent, 1, Progress())
    assert server.get_total_flops() >= attacker.get_total_flops() > 0


def test_an_untrained_denoiser_averages_channels_that_hold_one_signal():
    random = generator("signal")
    clean = torch.randn(64, 1, 8, 8, generator=random).expand(-1, 15, -1, -1)
    denoised = Denoiser(clean, 1)(clean + torch.randn(clean.shape, generator=random))
    assert (denoised - clean).square().mean().item() == pytest.approx(1 / 16, rel=0.1)


@pytest.mark.parametrize("shape", [(3, 4, 4), (4, 4, 3), (17, 3), (5,)])
def test_a_grid_goes_back_where_it_came_from(shape):
    sent = torch.randn(6, *shape, generator=generator("sent"))
    if shape == (17, 3):
        sent[:, 0] = 2  # A class token that never varies is its own mean.
    torch.testing.assert_close(Layout(sent).around(as_grid(sent)), sent)
