"""This module holds our attacker, in the same setting as the paper's.

It whitens the embeddings, since much of the leak lies in directions of little variance. It spends a budget of queries
on made-up rows, each of which is a free training example. And it trains one network, which gets the embedding and any
part of the row, so that one training serves every K and every step of the cascade, with no masked query.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...tensors import derive_seed, seeded
from ...work import Progress
from ..parts import OWN_MODELS
from .decoders import merits, validation_rows
from .linear import ridge_reader, unseen_readings
from .networks import RowCode, minimise, mlp, tensor
from .rows import vary
from .threat import Attacker, Recovery, Targets, mask

WIDTH, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 256, 256, 6e-3, 0.05
FLOOR = 1e-9  # directions with less than this share of the largest variance hold only rounding error
REVEALED = 0.25  # the chance that a sensitive cell is shown to the network in training
ROWS_PER_INPUT = 20  # with fewer, the network learns the rows by heart


def whitener(embeddings: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    centre = embeddings.mean(axis=0, dtype=float)
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(embeddings - centre, rowvar=False)))
    kept = variances > max(FLOOR * variances.max(), 1e-12)
    projection = directions * np.where(kept, 1 / np.sqrt(np.where(kept, variances, 1)), 0)
    return lambda vectors: (vectors - centre) @ projection


def condensed(embeddings: np.ndarray, truth: np.ndarray) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
    """Reduce an embedding that is too wide for its rows to its main directions and what a linear probe reads from it.

    Returns that map, and the training rows under it as if they were new ones.
    """
    whiten, (read, penalties) = whitener(embeddings), ridge_reader(embeddings, truth)
    main = slice(-max(1, len(embeddings) // (2 * ROWS_PER_INPUT)), None)  # the last have the most variance
    unseen = unseen_readings(embeddings, truth, penalties)
    gain = 1 / (truth.std(axis=0) + 0.1)
    taught = np.hstack([whiten(embeddings)[:, main], gain * unseen])
    return lambda vectors: np.hstack([whiten(vectors)[:, main], gain * read(vectors)]), taught


@dataclass(frozen=True)
class Reader:
    network: nn.Module
    whiten: Callable[[np.ndarray], np.ndarray]
    shown: list[int]  # the known columns, then the sensitive ones
    code: RowCode  # of those
    heads: RowCode  # of the sensitive columns

    @torch.no_grad()
    def outputs(self, embeddings: np.ndarray, partial: np.ndarray) -> Tensor:
        """Return the network's outputs for released embeddings, and rows with NaN for what is not known."""
        cells = partial[:, self.shown]
        present = tensor(np.isfinite(cells), self.code.device)
        inputs = tensor(self.whiten(embeddings), self.code.device), self.code.encode(cells), present
        return self.network(torch.cat(inputs, dim=1))

    def read(self, embeddings: np.ndarray, partial: np.ndarray) -> np.ndarray:
        return self.heads.decode(self.outputs(embeddings, partial))


def fit_reader(attacker: Attacker, progress: Progress) -> Reader:
    real, random = attacker.reference[: validation_rows(attacker).start], derive_seed(attacker.seed, "made-up rows")
    rows = np.concatenate([real, vary(attacker.columns, real, attacker.spec.queries, np.random.default_rng(random))])
    embedding, learning = progress.split(1, 1)
    if attacker.given is None:
        embeddings = np.concatenate([attacker.query(part) for part, _ in embedding.each(np.array_split(rows, 10))])
    else:
        embeddings = attacker.embedded(slice(len(real)))
    shown, known, sensitive = [*attacker.known, *attacker.sensitive], len(attacker.known), list(attacker.sensitive)
    code, heads = (
        RowCode.of([attacker.columns[c] for c in part], rows[:, part], attacker.device) for part in (shown, sensitive)
    )
    truth, cells, owners = heads.encode(rows[:, sensitive]), code.encode(rows[:, shown]), code.owners
    if attacker.spec.model in OWN_MODELS and len(rows) < ROWS_PER_INPUT * embeddings.shape[1]:
        whiten, inputs = condensed(embeddings, truth.cpu().numpy())
    else:
        whiten = whitener(embeddings)
        inputs = whiten(embeddings)
    x = tensor(inputs, attacker.device)
    network = mlp(x.shape[1] + cells.shape[1] + len(shown), WIDTH, WIDTH, WIDTH, truth.shape[1]).to(attacker.device)

    def loss(batch: Tensor) -> Tensor:
        k = torch.randint(known + 1, (len(batch), 1))
        present = torch.cat([torch.arange(known) < k, torch.rand(len(batch), len(sensitive)) < REVEALED], 1).to(x)
        outputs = network(torch.cat([x[batch], cells[batch] * present[:, owners], present], dim=1))
        return (heads.losses(outputs, truth[batch]) * (1 - present[:, known:])).sum(dim=1).mean()

    reader, held_out = Reader(network, whiten, shown, code, heads), attacker.reference[validation_rows(attacker)]
    released, answers = attacker.embedded(validation_rows(attacker)), heads.encode(held_out[:, sensitive])
    minimise(
        loss,
        network.parameters(),
        learning,
        rows=len(rows),
        epochs=attacker.spec.strong_epochs,
        batch_size=BATCH_SIZE,
        learning_rate=LEARNING_RATE,
        weight_decay=WEIGHT_DECAY,
        validate=lambda: -float(heads.losses(reader.outputs(released, mask(held_out, ())), answers).mean()),
    )
    return reader


def strong(attacker: Attacker, targets: Targets, progress: Progress) -> dict[str, Recovery]:
    """Run Joint Probing and Cascade Probing, from one network."""
    with seeded(attacker.device, attacker.seed, "strong"):
        reader = fit_reader(attacker, progress)
    held_out = attacker.reference[validation_rows(attacker)]
    released = attacker.embedded(validation_rows(attacker))
    orders = [_order(attacker, reader, released, partial, held_out) for partial in attacker.reveal(held_out)]
    cascaded = targets.partial.copy()
    for partial, order in zip(cascaded, orders, strict=True):
        for attribute in order:
            partial[:, attacker.sensitive[attribute]] = reader.read(targets.embeddings, partial)[:, attribute]
    joint = np.stack([reader.read(targets.embeddings, partial) for partial in targets.partial])
    return {"joint": Recovery(joint), "cascade": Recovery(cascaded[:, :, attacker.sensitive], orders)}


def _order(
    attacker: Attacker, reader: Reader, released: np.ndarray, partial: np.ndarray, rows: np.ndarray
) -> list[int]:
    """Order the attributes by their ease on the validation rows, feeding predictions forward as for the targets."""
    order: list[int] = []
    for _ in attacker.sensitive:
        values = reader.read(released, partial)
        scores = merits(attacker, values, rows)
        scores[order] = -np.inf
        order.append(int(scores.argmax()))
        partial[:, attacker.sensitive[order[-1]]] = values[:, order[-1]]
    return order
