import io
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from core.base.progress import Progress
from core.data.images import load_images
from core.data.photos import bundled_photo, square
from core.engine.tensors import generator
from core.results.checkpoints import Checkpoints
from core.split.engine.batches import DeviceImages, pixels
from core.split.engine.decoders import StrongDecoder
from core.split.engine.defences import Defence
from core.split.engine.gallery import draw_activations
from core.split.engine.inversion import Encoder, fit_decoders, score_decoders, score_mean_image
from core.split.engine.quality import psnr, ssim

from .reference import CUTS, assert_same


def attack(run, attacker, cuts):
    encoder = Encoder(run, run.new_network().eval())
    return encoder, fit_decoders(encoder, attacker, cuts, Checkpoints(), Progress())


@given(photo=st.sampled_from(["astronaut", "retina"]), size=st.sampled_from([32, 128]), noise=st.floats(0.002, 0.5))
def test_psnr_and_ssim_agree_with_scikit_image(photo, size, noise):
    image = pixels(torch.tensor(square(bundled_photo(photo), size)[None]))
    noisy = (image + noise * torch.randn(image.shape, generator=generator("noise"))).clamp(0, 1)
    x, y = (np.asarray(tensor[0].numpy(), dtype=float) for tensor in (image, noisy))
    theirs = structural_similarity(
        x, y, data_range=1, channel_axis=0, gaussian_weights=True, sigma=1.5, use_sample_covariance=False
    )
    assert float(ssim(image, noisy)) == pytest.approx(theirs, abs=1e-4)
    assert float(psnr(image, noisy)) == pytest.approx(peak_signal_noise_ratio(x, y, data_range=1), abs=1e-3)


def test_an_exact_copy_has_a_finite_psnr():
    assert psnr(torch.ones(1, 3, 32, 32), torch.ones(1, 3, 32, 32)).isfinite().all()


def test_the_linear_solve_undoes_a_planted_linear_encoder():
    images = torch.rand(30, 3, 32, 32, generator=generator("images"))
    activations = torch.conv2d(images, torch.randn(8, 3, 1, 1, generator=generator("mixing")))
    decoder = StrongDecoder(8, 1)
    decoder.solve(activations[:20], images[:20])
    assert psnr(images[20:], decoder(activations[20:])).min() > 60


@pytest.mark.parametrize("attacker", ["published", "strong"])
def test_inversion_finds_the_images_and_finds_nothing_in_noise(training, digits, attacker):
    def score(defence):
        run = training(defence=defence, decoder_epochs=8, decoder_batch_size=8)
        return score_decoders(*attack(run, attacker, (1,)))[0]

    blind = score_mean_image(digits)[0]
    assert score(Defence()).exceeds(blind)
    assert not score(Defence("noise", 1e4)).exceeds(blind)


@pytest.mark.parametrize("attacker", ["published", "strong"])
def test_decoders_trained_side_by_side_equal_those_trained_alone(training, attacker):
    run = training(decoder_images=50, decoder_epochs=1)
    _, together = attack(run, attacker, CUTS)
    for cut in CUTS:
        assert_same(together[cut], attack(run, attacker, (cut,))[1][cut])


@pytest.mark.parametrize(("spare", "scored"), [(200, 60), (0, 30)])
def test_the_other_images_are_neither_the_clients_nor_scored(training, spare, scored):
    images = load_images("digits")
    data = DeviceImages.of(images.first(120, 60), torch.device("cpu"), images.beyond(120, 60, spare))
    run = replace(training(), data=data)
    known, tested = Encoder(run, run.new_network(), "other_images").images()
    assert (len(known), len(tested)) == (120, scored)
    assert not {image.numpy().tobytes() for image in known} & {
        image.numpy().tobytes() for image in (*data.x_train, *tested)
    }


def test_the_picture_of_the_activations_has_a_tile_for_each_channel():
    sent = torch.arange(4.0)[None, :, None, None].expand(1, 4, 128, 128)
    mosaic = np.asarray(Image.open(io.BytesIO(draw_activations(sent))))
    assert mosaic.shape == (128, 128)
    assert mosaic[::64, ::64].tolist() == [[0, 85], [170, 255]]
