"""This module holds the paper's four comparison attacks. Its code has none of them, so every recipe here is inferred.

Three search for a row whose embedding matches the released one. They get no gradients from the model, so they search
through a surrogate that they fit to it. UIFV learns the way back directly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...base.progress import Progress
from ...engine.tensors import seeded
from .networks import RowCode, minimise, mlp, standardiser, tensor
from .tabsyn import fit_tabsyn
from .threat import Attacker, Prior, Recovery, Targets
from .wgan import fit_wgan

SURROGATE = (256, 256, 192)
DIRECT_STEPS, DIRECT_RATE, PRIOR_WEIGHT = 200, 0.01, 1e-3
TOGETHER = 1000  # targets searched at once, which bounds the memory


@dataclass(frozen=True)
class Sample:
    """This class holds the reference rows and their embeddings, and the targets' embeddings.

    Embeddings are standardised.
    """

    code: RowCode
    rows: Tensor
    embeddings: Tensor
    released: Tensor


def comparisons(attacker: Attacker, targets: Targets, progress: Progress) -> dict[str, Recovery]:
    """Return those of the four that the spec asks for. They share their queries and the surrogate."""
    code = RowCode.of(attacker.columns, attacker.reference, attacker.device)
    embeddings = tensor(attacker.embedded(), attacker.device)
    scale = standardiser(embeddings)
    released = scale(tensor(targets.embeddings, attacker.device))
    sample = Sample(code, code.encode(attacker.reference), scale(embeddings), released)
    searches = [name for name in PRIORS if name in attacker.spec.attacks]
    inverting, fitting, searching = progress.split(1, 1, 4 * len(searches))
    found = {"uifv": _uifv(attacker, sample, inverting)} if "uifv" in attacker.spec.attacks else {}
    if searches:
        surrogate = _regress(attacker, sample.rows, sample.embeddings, SURROGATE, "surrogate", fitting)
        for name, part in searching.each(searches):
            learning, looking = part.split(2, 1)
            with seeded(attacker.device, attacker.seed, name):
                prior = PRIORS[name](attacker.spec, code, sample.rows, learning)
                rows = [_search(prior, surrogate, sample, partial) for partial, _ in looking.each([*targets.partial])]
            found[name] = Recovery(np.stack(rows)[:, :, attacker.sensitive])
    return found


def _regress(
    attacker: Attacker, inputs: Tensor, outputs: Tensor, hidden: tuple[int, ...], role: str, progress: Progress
) -> nn.Module:
    spec = attacker.spec
    with seeded(attacker.device, attacker.seed, role):
        network = mlp(inputs.shape[1], *hidden, outputs.shape[1]).to(attacker.device)
        minimise(
            lambda batch: (network(inputs[batch]) - outputs[batch]).square().mean(),
            network.parameters(),
            progress,
            rows=len(inputs),
            epochs=spec.surrogate_epochs if role == "surrogate" else spec.epochs,
            batch_size=spec.batch_size,
            learning_rate=spec.learning_rate,
        )
    return network.requires_grad_(False)


def _uifv(attacker: Attacker, sample: Sample, progress: Progress) -> Recovery:
    """Run UIFV in its query form, as an inverse network to the whole row by squared error. It uses no known column."""
    inverse = _regress(attacker, sample.embeddings, sample.rows, attacker.spec.hidden, "uifv", progress)
    values = sample.code.decode(inverse(sample.released))[:, attacker.sensitive]
    return Recovery(np.tile(values, (len(attacker.known) + 1, 1, 1)))


def _no_generator(_spec: object, _code: RowCode, rows: Tensor, _progress: Progress) -> Prior:
    """DirectOpt moves the row itself, from the mean row, and keeps it within the reference rows' range."""
    centre, low, high = rows.mean(dim=0), rows.amin(dim=0), rows.amax(dim=0)
    return Prior(
        start=lambda count: centre.repeat(count, 1),
        to_rows=lambda points: points,
        penalty=lambda points: PRIOR_WEIGHT * (points - centre).square().mean(dim=1),
        project=lambda points: points.clamp(low, high),
        steps=DIRECT_STEPS,
        rate=DIRECT_RATE,
    )


PRIORS: dict[str, Callable[..., Prior]] = {"direct_opt": _no_generator, "wgan": fit_wgan, "tabsyn": fit_tabsyn}


def _search(prior: Prior, surrogate: nn.Module, sample: Sample, partial: np.ndarray) -> np.ndarray:
    """Return for each target the best row over the restarts, with its known cells held fixed."""
    known = tensor(np.isfinite(partial), sample.code.device)[:, sample.code.owners].bool()
    cells, pool, found = sample.code.encode(partial), prior.start(prior.pool) if prior.pool else None, []
    for part in torch.arange(len(partial)).split(TOGETHER):
        released = sample.released[part]
        if pool is None:
            starts = [prior.start(len(part)) for _ in range(prior.restarts)]
        else:
            distances = torch.cdist(surrogate(prior.to_rows(pool)), released)
            starts = list(pool[distances.topk(prior.restarts, dim=0, largest=False).indices])
        ends = [_descend(prior, surrogate, start.clone(), released, known[part], cells[part]) for start in starts]
        rows, misses = map(torch.stack, zip(*ends, strict=True))
        found.append(rows.take_along_dim(misses.argmin(dim=0)[None, :, None], dim=0)[0])
    return sample.code.decode(torch.cat(found))


def _descend(
    prior: Prior, surrogate: nn.Module, points: Tensor, released: Tensor, known: Tensor, cells: Tensor
) -> tuple[Tensor, Tensor]:
    """Adam scales each coordinate by itself, so no target's search affects another's."""

    def attempt() -> tuple[Tensor, Tensor]:
        rows = torch.where(known, cells, prior.to_rows(points))
        return rows, (surrogate(rows) - released).square().mean(dim=1)

    optimiser = torch.optim.Adam([points.requires_grad_()], prior.rate, fused=True)
    for _ in range(prior.steps):
        optimiser.zero_grad()
        (attempt()[1] + prior.penalty(points)).sum().backward()
        optimiser.step()
        with torch.no_grad():
            points.copy_(prior.project(points))
    with torch.no_grad():
        return attempt()
