"""In feature inversion the server learns to turn activations back into images, and is scored on test images."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ...base import stats
from ...base.progress import Progress
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..parts import DECODERS, OTHER_IMAGES, SIMULATOR
from .batches import DeviceImages, inference_batch, pixels, shuffled_batches
from .decoders import Decoder, watched_steps
from .network import export_weights, import_weights, initialise, measure_shapes
from .quality import psnr, ssim
from .training import Training, step_size

SOLVE_IMAGES = 25  # for each unit of the network's width, to fit a strong decoder's linear filter
MOMENTS = ("step", "exp_avg", "exp_avg_sq")
FEW_IMAGES = (1, 4, 16)  # A decoder that is watched while solving is first solved on so many.
Decoders = dict[int, Decoder]  # by cut
Watch = Callable[[int, Decoders], dict[str, bytes]]  # It gets the number of images seen so far, and returns pictures.


@dataclass(frozen=True)
class Encoder:
    """An encoder is a client's half as the attacker holds it, behind its defence."""

    training: Training
    network: nn.Sequential
    name: str = "trained"  # It is "untrained" for random weights, or else names an attacker who has other images.

    def images(self) -> tuple[Tensor, Tensor]:
        """Return the images that the attacker learns from, and those that it is scored on.

        Few other images are repeated, so that both attackers take the same number of steps.
        """
        data = self.training.data
        own = data.x_train[: self.training.spec.decoder_images]
        if self.name not in (OTHER_IMAGES.name, SIMULATOR.name):
            return own, data.x_test
        other, _, scored = data.other_images()
        return other[torch.arange(len(own), device=data.device) % len(other)], scored

    @torch.no_grad()
    def send(self, images: Tensor, cuts: tuple[int, ...], noise: torch.Generator) -> dict[int, Tensor]:
        """Return what the server would receive at each cut. One pass through the network serves them all."""
        sent, x = {}, images
        for cut, stage in enumerate(self.network[: max(cuts)], start=1):
            x = stage(x)
            if cut in cuts:
                sent[cut] = self.training.defence.send(x, noise)
        return sent


def fit_decoders(
    encoder: Encoder, attacker: str, cuts: tuple[int, ...], checkpoints: Checkpoints, progress: Progress
) -> Decoders:
    return fit_watched(encoder, attacker, cuts, checkpoints, progress, None)[0]


def fit_watched(
    encoder: Encoder,
    attacker: str,
    cuts: tuple[int, ...],
    checkpoints: Checkpoints,
    progress: Progress,
    watch: Watch | None,
) -> tuple[Decoders, dict[str, bytes]]:
    """Train one decoder a cut, side by side and on fresh draws of the noise, from the last epoch that was kept.

    The pictures that `watch` made on the way are returned too.
    """
    training, spec = encoder.training, encoder.training.spec
    name = f"decoders-{training.name}-{encoder.name}-{attacker}"
    images, _ = encoder.images()
    decoders = _new_decoders(encoder, attacker, cuts)
    together, phase = nn.ModuleList(decoders.values()), watch and decoders[cuts[0]].watched

    def look(seen: int) -> dict[str, bytes]:
        together.eval()
        pictures = watch(seen, decoders) if watch else {}
        together.train()
        return pictures

    kept = checkpoints.load(name)
    if kept is None:
        stages = look(0) if phase else {}
        for count in FEW_IMAGES if phase == "solving" else ():
            _solve(encoder, decoders, pixels(images[:count]), progress)
            stages |= look(count)
        _solve(encoder, decoders, pixels(images[: SOLVE_IMAGES * spec.width]), progress)
        checkpoints.save(name, kept := Findings([], {"epochs": 0}, stages, export_weights(together)))
    import_weights(together, kept.weights)
    stages, steps = dict(kept.images), -(-len(images) // spec.decoder_batch_size)
    if list(together.parameters()):
        optimiser = torch.optim.Adam([{"params": decoder.parameters()} for decoder in together], fused=True)
        if kept.details["epochs"]:
            _import_moments(optimiser, kept)
        for epoch in range(kept.details["epochs"], spec.decoder_epochs):
            for step, done in enumerate(_train_epoch(encoder, decoders, optimiser, images, epoch), epoch * steps + 1):
                progress.reach(done)
                if phase == "training" and step in watched_steps(steps * spec.decoder_epochs):
                    stages |= look(step * spec.decoder_batch_size)
            weights = export_weights(together) | _export_moments(optimiser)
            checkpoints.save(name, Findings([], {"epochs": epoch + 1}, stages, weights))
    together.eval()
    return decoders, stages


def _new_decoders(encoder: Encoder, attacker: str, cuts: tuple[int, ...]) -> Decoders:
    shapes, training = measure_shapes(encoder.network), encoder.training
    device, seed = training.data.device, training.seed
    builders = {cut: partial(DECODERS[attacker].function, shapes[cut].channels, shapes[cut].scale) for cut in cuts}
    return {cut: initialise(build, device, seed, "decoder", cut) for cut, build in builders.items()}


def _solve(encoder: Encoder, decoders: Decoders, images: Tensor, progress: Progress) -> None:
    for cut, decoder in decoders.items():
        progress.reach(0)  # A solve is long at full width, so the run can be stopped between two.
        decoder.solve(encoder.send(images, (cut,), encoder.training.random("filter noise"))[cut], images)


def _train_epoch(
    encoder: Encoder, decoders: Decoders, optimiser: torch.optim.Adam, images: Tensor, epoch: int
) -> Iterator[float]:
    """Train for one epoch, and yield the share of all epochs that is done."""
    spec, random = encoder.training.spec, encoder.training.random("decoder", epoch)
    batches = shuffled_batches(torch.arange(len(images), device=images.device), spec.decoder_batch_size, random)
    for index, batch in enumerate(batches):
        done = (epoch + (index + 0.5) / len(batches)) / spec.decoder_epochs
        originals = pixels(images[batch])
        sent = encoder.send(originals, tuple(decoders), random)
        optimiser.zero_grad()
        for (cut, decoder), group in zip(decoders.items(), optimiser.param_groups, strict=True):
            group["lr"] = step_size(done, decoder.learning_rate, decoder.schedule)
            with encoder.training.mixed_precision():
                reconstructions = decoder(sent[cut])
            decoder.loss(reconstructions.float(), originals).backward()
        optimiser.step()
        yield done


def _export_moments(optimiser: torch.optim.Adam) -> dict[str, np.ndarray]:
    state = optimiser.state_dict()["state"]
    return {f"adam.{index}.{name}": value.cpu().numpy() for index in state for name, value in state[index].items()}


def _import_moments(optimiser: torch.optim.Adam, kept: Findings) -> None:
    # Fused Adam walks memory in order, so a moment must be laid out as its parameter is.
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    for index, parameter in enumerate(parameters):
        step, *moments = (torch.tensor(kept.weights[f"adam.{index}.{name}"]) for name in MOMENTS)
        first, second = (torch.empty_like(parameter).copy_(moment) for moment in moments)
        optimiser.state[parameter] = {"step": step.to(parameter.device), "exp_avg": first, "exp_avg_sq": second}


@torch.no_grad()
def score_decoders(encoder: Encoder, decoders: Decoders) -> list[Row]:
    (_, scored), noise = encoder.images(), encoder.training.random("test noise")
    prefix, scores = f"{encoder.name}_" if encoder.name == OTHER_IMAGES.name else "", defaultdict(list)
    for batch in scored.split(inference_batch(scored.device)):
        images = pixels(batch)
        for cut, sent in encoder.send(images, tuple(decoders), noise).items():
            reconstructions = decoders[cut](sent).clamp(0, 1)
            for metric in (psnr, ssim):
                scores[prefix + metric.__name__, cut].append(metric(images, reconstructions))
    return [stats.mean(metric, torch.cat(parts).cpu()).placed(cut=cut) for (metric, cut), parts in scores.items()]


def score_mean_image(data: DeviceImages) -> list[Row]:
    """Measure the attacker who sees nothing, and answers every image with the mean training image."""
    mean = torch.stack([pixels(batch).sum(dim=0) for batch in data.x_train.split(1000)]).sum(dim=0) / len(data.x_train)
    images = pixels(data.x_test)
    scores = {metric.__name__: metric(images, mean.expand_as(images)) for metric in (psnr, ssim)}
    return [stats.mean(metric, each.cpu()).placed(attack="mean_image") for metric, each in scores.items()]
