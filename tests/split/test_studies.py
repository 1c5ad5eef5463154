import pytest

from core import CutSpec, NoiseSpec, run
from core.answers import noise
from core.privacy import gaussian_epsilon
from core.specs import IMAGE_DEFENCES, LABEL_DEFENCES


def test_the_cut_study_covers_every_method_attack_and_reference(tiny):
    result = tiny("cut")
    assert result.positions("method", "accuracy") == ["centralized", "fl", "sflv1", "sflv2", "sl"]
    assert result.positions("attack", "psnr") == ["inversion", "mean_image", "untrained"]
    assert result.positions("attack", "label_auc") == ["direction", "guess", "norm", "probe"]
    assert result.positions("stage", "label_accuracy") == ["finished", "training"]
    assert result.one("accuracy", method="fl").value == result.one("accuracy", method="sflv1", cut=3).value


def test_only_clipped_noise_has_an_epsilon(tiny):
    result = tiny("noise")
    assert result.positions("defence", "accuracy") == sorted(IMAGE_DEFENCES + LABEL_DEFENCES)
    epsilon = result.one("epsilon")
    assert epsilon["defence"] == "clipped_noise"
    assert epsilon.value == pytest.approx(gaussian_epsilon(2 * (8 * 32 * 32) ** 0.5, 1))
    assert result.one("activation_rms", defence="clipped_noise").value <= 1 + 1e-6


def test_several_seeds_are_pooled():
    small = {"train_images": 100, "test_images": 50, "decoder_images": 50, "decoder_epochs": 1, "gradients": 50}
    result = run(NoiseSpec(repeats=2, rounds=1, sigmas=[0], **small))
    first, second = result.select("psnr", by_seed=True, attack="inversion", defence=None)
    assert first.value != second.value
    assert result.one("psnr", attack="inversion", defence=None).value == pytest.approx((first.value + second.value) / 2)


def test_the_quick_network_learns_the_digits():
    assert run(CutSpec()).one("accuracy", method="sflv1", cut=2).value > 0.85


def test_the_quick_noise_run_lowers_psnr_beyond_its_interval():
    result = run(NoiseSpec())
    assert noise.accuracy(result, 0).value > 0.85
    assert noise.inversion(result, 0).exceeds(noise.inversion(result, 8))
