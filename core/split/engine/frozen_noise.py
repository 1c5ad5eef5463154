"""This module computes the study `noise` on a frozen network. Sigma's unit is the activations' root mean square."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ...base import stats
from ...base.progress import Progress
from ...engine.tensors import generator
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..noise.spec import NoiseSpec
from ..parts import NEIGHBOURS
from .adapters import fit_bottleneck, fit_denoiser
from .bottleneck import NOISE
from .defences import unchanged
from .frozen import BATCH, Change, Frozen, as_grid, over_seeds
from .frozen_attack import Link, attack, open_links
from .gallery import Show, rebuilt_only

OWN_PHOTOS = 300  # The server tries its denoiser on at most this many of the attacker's photos.
Client = Callable[[torch.Generator, Tensor], Tensor]


def _link(spec: NoiseSpec, sigma: float, size: float) -> Link:
    return Link(spec.cut, sigma * size, "noise", f"{sigma:g}")


def _one_seed(frozen: Frozen, checkpoints: Checkpoints, progress: Progress) -> Findings:
    spec = frozen.spec
    assert isinstance(spec, NoiseSpec)
    sizes = frozen.sample(spec.cut).flatten(1)
    size = stats.root_mean_square("activation_rms", sizes.square().mean(dim=1).sqrt().cpu().numpy())
    contest, found = Contest(frozen, spec.cut), Findings([size, *frozen.score_mean_image()])
    noisy, narrow = progress.split(len(spec.slider_sigmas), len(spec.bottlenecks))
    for sigma, part in noisy.each(spec.slider_sigmas):
        link = _link(spec, sigma, size.value)
        found += checkpoints.keep(f"{frozen.seed}-sigma{sigma:g}", contest.noise, sigma, link, part)
    for strength, part in narrow.each(spec.bottlenecks):
        found += checkpoints.keep(f"{frozen.seed}-bottleneck{strength:g}", contest.bottleneck, strength, part)
    weights = found.weights and found.weights | {"rms": np.array([size.value])}
    return Findings([row.placed(cut=spec.cut) for row in found.rows], {}, found.images, weights)


@dataclass(frozen=True)
class Contest:
    """At one cut, the server and the attacker each adapt to a defence, with the same photos."""

    frozen: Frozen
    cut: int

    def noise(self, sigma: float, link: Link, progress: Progress) -> Findings:
        attacking, adapting = progress.split(1, 2)
        found = attack(self.frozen, link, self._examples, attacking.named(f"Training a decoder at sigma {sigma:g}"))
        denoise: Change = unchanged
        if sigma:
            adapting = adapting.named(f"Training the server's denoiser at sigma {sigma:g}")
            denoise = fit_denoiser(self.frozen, self.cut, self._examples[0], link.deviation, adapting)
            denoise = self._better(link, denoise)
        kept = self._kept("agreement", link.noisy, unchanged), self._kept("adapted_agreement", link.noisy, denoise)
        rows = [*found.rows, *kept, *self.frozen.costs(self.cut)]
        return replace(found, rows=[row.placed(defence="noise", sigma=sigma, strength=sigma) for row in rows])

    def bottleneck(self, strength: float, progress: Progress) -> Findings:
        adapting, attacking = progress.named(f"Training a bottleneck at {strength:g}").split(2, 1)
        grids, views = self._examples
        squeeze, restore = fit_bottleneck(self.frozen, self.cut, grids, strength, adapting)
        link = Link(self.cut, NOISE, "bottleneck", f"{strength:g}", squeeze)
        narrow = torch.cat([squeeze(batch.float()) for batch in grids.split(BATCH)])
        found = attack(self.frozen, link, (narrow, views), attacking.named("Training a decoder behind it"))
        costs = self.frozen.costs(self.cut, lambda sent: squeeze(as_grid(sent)))
        rows = [*found.rows, self._kept("adapted_agreement", link.crossing, restore), *costs]
        return Findings(
            [row.placed(defence="bottleneck", strength=strength) for row in rows], {}, rebuilt_only(found.images)
        )

    @cached_property
    def _examples(self) -> tuple[Tensor, Tensor]:
        return self.frozen.examples(self.cut)

    @cached_property
    def _library(self) -> Tensor:
        return normalize(self.frozen.outputs(self.frozen.data.x_train, self.cut)[:, 0])

    @cached_property
    def _undefended(self) -> dict[bool, Tensor]:
        return {own: self._answers(unchanged, own) for own in (False, True)}

    def _answers(self, change: Change, own: bool) -> Tensor:
        """Return the answers for the test photos, or for the server's own."""
        data = self.frozen.data
        outputs = self.frozen.outputs(data.x_train[:OWN_PHOTOS] if own else data.x_test, self.cut, change)
        if self.frozen.spec.searches:
            return (outputs[:, 0] @ self._library.T).topk(NEIGHBOURS).indices  # The class token is the embedding.
        return outputs.flatten(1).topk(1).indices

    def _shares(self, client: Client, server: Change, own: bool = False) -> Tensor:
        """Return each photo's share of top answers, or of nearest neighbours, that a defence leaves as they were."""
        random = generator(self.frozen.seed, "test noise", device=self.frozen.data.device)
        answers = self._answers(lambda sent: server(client(random, sent)), own)
        return (self._undefended[own][:, :, None] == answers[:, None]).any(dim=2).float().mean(dim=1).cpu()

    def _better(self, link: Link, denoise: Change) -> Change:
        """Leave the denoiser out if it keeps fewer answers for the server's own photos."""
        return max(denoise, unchanged, key=lambda server: float(self._shares(link.noisy, server, own=True).mean()))

    def _kept(self, metric: str, client: Client, server: Change) -> Row:
        kept = self._shares(client, server)
        return stats.mean_share(metric, kept) if self.frozen.spec.searches else stats.share(metric, kept)


def open_stored(spec: NoiseSpec, weights: dict[str, np.ndarray]) -> Show:
    return open_links(spec, weights, [_link(spec, sigma, weights["rms"].item()) for sigma in spec.slider_sigmas])


compute = partial(over_seeds, _one_seed)
