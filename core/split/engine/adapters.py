"""This module holds the small networks that let a frozen network's server live with a defence.

They learn from the attacker's own photos to give back the activations as they were, and get more steps and no fewer
multiplications than the attacker's decoder. Learning from the network's output as well kept no more answers.
"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, mse_loss

from ...base.progress import Progress
from ...engine.tensors import generator, image_layout
from .batches import shuffled_batches
from .bottleneck import NOISE, narrowed, squeeze
from .costs import flops
from .defences import clip
from .frozen import SAMPLE, Change, Frozen, as_grid, noised
from .network import Shape, in_bfloat16, initialise
from .photo_decoder import Block, new_decoder
from .training import step_size

WIDTH, BLOCKS = 64, 2
STEP, EFFORT = 2, 3  # An adapter takes so many images a step, and makes so many times a decoder's passes.
DENOISING_RATE, BOTTLENECK_RATE = 5e-3, 2e-3  # These are Adam's step sizes, at their peak.


def _refiner(before: int, after: int, width: int = WIDTH) -> nn.Sequential:
    last = nn.Conv2d(width, after, 1)
    for parameter in last.parameters():
        nn.init.zeros_(parameter)
    return nn.Sequential(nn.Conv2d(before, width, 1), *(Block(width) for _ in range(BLOCKS)), last)


def _laid_out(grid: Tensor) -> Tensor:
    return grid.contiguous(memory_format=image_layout(grid.device))


class Denoiser(nn.Module):
    """This class is the best linear filter across channels, plus a residual network that learns what that missed."""

    centre: Tensor
    filter: Tensor

    def __init__(self, sample: Tensor, deviation: float) -> None:
        super().__init__()
        places = sample.cpu().double().transpose(0, 1).flatten(1)
        covariance, self.scale = places.cov().reshape(len(places), -1), float(places.std()) or 1.0
        wiener = torch.linalg.solve(covariance + deviation**2 * torch.eye(len(places)), covariance)
        self.register_buffer("centre", places.mean(dim=1).float()[:, None, None])
        self.register_buffer("filter", wiener.float()[:, :, None, None])
        self.refine = _refiner(len(places), len(places))

    def forward(self, noisy: Tensor) -> Tensor:
        estimate = conv2d(_laid_out(noisy - self.centre), self.filter)
        return self.centre + estimate + self.scale * self.refine(estimate / self.scale).float()


class Bottleneck(nn.Module):
    """The client runs `send`, and the server `restore`."""

    centre: Tensor

    def __init__(self, sample: Tensor, strength: float) -> None:
        super().__init__()
        shape, self.scale = Shape(*sample.shape[1:]), float(sample.std()) or 1.0
        self.register_buffer("centre", sample.cpu().mean(dim=(0, 2, 3))[:, None, None])
        self.squeeze = squeeze(shape, strength)
        widen = nn.Conv2d(narrowed(shape, strength).channels, 2 * WIDTH, 3, padding=1)
        self.expand = nn.Sequential(widen, nn.Upsample(shape.height), _refiner(2 * WIDTH, shape.channels, 2 * WIDTH))

    def send(self, grid: Tensor) -> Tensor:
        return clip(self.squeeze(_laid_out((grid - self.centre) / self.scale)).float())

    def restore(self, received: Tensor) -> Tensor:
        return self.centre + self.scale * self.expand(received).float()


class Layout:
    """This class puts a grid back into the layout of what was sent, which may hold more, such as a class token."""

    def __init__(self, sample: Tensor) -> None:
        self.variance, self.mean = torch.var_mean(sample, dim=0, correction=0)

    def around(self, grid: Tensor) -> Tensor:
        """Return the grid, with the mean of everything else."""
        return self._with(grid, self.mean.expand(len(grid), *self.mean.shape))

    def denoised(self, denoiser: Denoiser, deviation: float, noisy: Tensor) -> Tensor:
        """Denoise the grid, and move each other number towards its mean by as much as the noise outweighs it."""
        kept = self.variance / (self.variance + deviation**2)
        return self._with(denoiser(as_grid(noisy)), self.mean + kept * (noisy - self.mean))

    @staticmethod
    def _with(grid: Tensor, rest: Tensor) -> Tensor:
        whole = rest.clone(memory_format=torch.contiguous_format)
        as_grid(whole).copy_(grid)
        return whole


def _fit(frozen: Frozen, adapter: nn.Module, through: Change, sent: Tensor, rate: float, progress: Progress) -> None:
    """Train the adapter until the grids in `sent` come `through` it as they went in."""
    spec, random = frozen.spec, generator(frozen.seed, "adapter batches", device=sent.device)
    places = torch.arange(spec.decoder_images, device=sent.device) % len(sent)
    decoder, example = new_decoder(sent, spec.image_size, frozen.seed), sent[places[:STEP]].float()
    theirs, ours = flops(partial(decoder, example)), flops(partial(through, example))
    epochs, variance = spec.decoder_epochs * max(EFFORT, -(-theirs // ours)), float(sent[:SAMPLE].float().var()) or 1.0
    batches = [batch for _ in range(epochs) for batch in shuffled_batches(places, STEP, random) if len(batch) == STEP]
    optimiser = torch.optim.Adam(adapter.parameters(), fused=True)
    for step, (batch, _) in enumerate(progress.each(batches)):
        optimiser.param_groups[0]["lr"] = step_size((step + 0.5) / len(batches), rate, "one_cycle")
        optimiser.zero_grad()
        with torch.autocast(sent.device.type, torch.bfloat16, enabled=in_bfloat16(spec, sent.device)):
            restored = through(clean := sent[batch].float())
        (mse_loss(restored, clean) / variance).backward()
        optimiser.step()
    adapter.eval().requires_grad_(False)


def fit_denoiser(frozen: Frozen, cut: int, sent: Tensor, deviation: float, progress: Progress) -> Change:
    """Return what the server does to noisy activations before its own half. `sent` holds the views' clean grids."""
    sample, random = frozen.sample(cut), generator(frozen.seed, "adapter noise", device=sent.device)
    denoiser = initialise(partial(Denoiser, as_grid(sample), deviation), sent.device, frozen.seed, "denoiser")
    _fit(frozen, denoiser, lambda grid: denoiser(noised(grid, deviation, random)), sent, DENOISING_RATE, progress)
    return partial(Layout(sample).denoised, denoiser, deviation)


def fit_bottleneck(
    frozen: Frozen, cut: int, sent: Tensor, strength: float, progress: Progress
) -> tuple[Change, Change]:
    """Return what the client does to its grid before the noise, and what the server does to what it receives."""
    sample, random = frozen.sample(cut), generator(frozen.seed, "adapter noise", device=sent.device)
    adapter = initialise(partial(Bottleneck, as_grid(sample), strength), sent.device, frozen.seed, "bottleneck")
    layout = Layout(sample)

    def through(grid: Tensor) -> Tensor:
        return adapter.restore(noised(adapter.send(grid), NOISE, random))

    _fit(frozen, adapter, through, sent, BOTTLENECK_RATE, progress)
    return adapter.send, lambda received: layout.around(adapter.restore(received))
