"""This module holds our attacker, in the same setting as the paper's.

It whitens the embeddings, since much of the leak lies in directions of little variance. It spends a budget of queries
on made-up rows, each of which is a free training example. And it trains one network, which gets the embedding and any
part of the row, so that one training serves every K and every step of the cascade, with no masked query.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ...data.own.limits import MOST_NUMBERS
from ...data.tables import Column
from ...engine.tensors import derive_seed, seeded
from .decoders import merits, validation_rows
from .linear import Projection, ridge, targets_of, unseen_readings
from .networks import RowCode, minimise, mlp, tensor
from .rows import vary
from .threat import Attacker, Recovery, Targets, mask

WIDTH, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 256, 256, 6e-3, 0.05
FLOOR = 1e-9  # directions with less than this share of the largest variance hold only rounding error
REVEALED = 0.25  # the chance that a sensitive cell is shown to the network in training
ROWS_PER_INPUT = 20  # with fewer, the network learns the rows by heart


def whitener(embeddings: np.ndarray) -> Projection:
    centre = embeddings.mean(axis=0, dtype=float)
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(embeddings - centre, rowvar=False)))
    kept = variances > max(FLOOR * variances.max(), 1e-12)
    return Projection(centre, directions * np.where(kept, 1 / np.sqrt(np.where(kept, variances, 1)), 0))


def condensed(embeddings: np.ndarray, truth: np.ndarray, people: np.ndarray | None) -> tuple[Projection, np.ndarray]:
    """Reduce an embedding that is too wide for its rows to its main directions and what a linear probe reads from it.

    Returns that map, and the training rows under it as if they were new ones.
    """
    whiten, probe = whitener(embeddings), ridge(embeddings, truth, people)
    main = slice(-max(1, len(embeddings) // (2 * ROWS_PER_INPUT)), None)  # the last have the most variance
    gain = 1 / (truth.std(axis=0) + 0.1)
    taught = np.hstack([whiten(embeddings)[:, main], gain * unseen_readings(embeddings, truth, probe.penalties)])
    return Projection(whiten.centre, np.hstack([whiten.matrix[:, main], gain * probe.read.matrix])), taught


@dataclass(frozen=True)
class Reader:
    network: nn.Module
    whiten: Projection
    shown: list[int]  # the known columns, then the sensitive ones
    code: RowCode  # of those
    heads: RowCode  # of the sensitive columns

    @classmethod
    def untrained(cls, whiten: Projection, shown: list[int], code: RowCode, heads: RowCode) -> Self:
        inputs = whiten.matrix.shape[1] + sum(code.sizes) + len(shown)
        return cls(mlp(inputs, WIDTH, WIDTH, WIDTH, sum(heads.sizes)).to(code.device), whiten, shown, code, heads)

    @classmethod
    def stored(cls, weights: Mapping[str, np.ndarray], columns: Sequence[Column], shown: list[int]) -> Self:
        def code(name: str) -> RowCode:
            coded = tuple(columns[column] for column in shown[-weights[name].shape[1] :])
            return RowCode(RowEncoder(coded, *weights[name]), torch.device("cpu"))

        reader = cls.untrained(Projection(weights["centre"], weights["matrix"]), shown, code("code"), code("heads"))
        reader.network.load_state_dict({name: torch.tensor(weights[name]) for name in reader.network.state_dict()})
        return reader

    def weights(self) -> dict[str, np.ndarray]:
        codes = {"code": self.code.encoder, "heads": self.heads.encoder}
        return {
            "centre": self.whiten.centre,
            "matrix": self.whiten.matrix.astype(np.float32),
            **{name: np.stack([code.centre, code.deviation]) for name, code in codes.items()},
            **{name: values.half().cpu().numpy() for name, values in self.network.state_dict().items()},
        }

    @torch.no_grad()
    def outputs(self, embeddings: np.ndarray, partial: np.ndarray) -> Tensor:
        """Return the network's outputs for released embeddings, and rows with NaN for what is not known."""
        cells = partial[:, self.shown]
        present = tensor(np.isfinite(cells), self.code.device)
        inputs = tensor(self.whiten(embeddings), self.code.device), self.code.encode(cells), present
        return self.network(torch.cat(inputs, dim=1))

    def read(self, embeddings: np.ndarray, partial: np.ndarray) -> np.ndarray:
        return self.heads.decode(self.outputs(embeddings, partial))

    def cascade(self, embeddings: np.ndarray, partial: np.ndarray, order: Sequence[int]) -> np.ndarray:
        """Read the sensitive attributes in that order, filling each in before the next."""
        partial, sensitive = partial.copy(), self.shown[-len(order) :]
        for attribute in order:
            partial[:, sensitive[attribute]] = self.read(embeddings, partial)[:, attribute]
        return partial[:, sensitive]


def affordable_queries(attacker: Attacker) -> int:
    """Return the spec's number of made-up rows, or as many as memory allows at the embeddings' width."""
    width = attacker.embedded(slice(1)).shape[1]
    return min(attacker.spec.queries, max(0, MOST_NUMBERS // width - len(attacker.reference)))


def examples(attacker: Attacker, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows to learn from, real and then made up, and their embeddings."""
    real = attacker.reference[: validation_rows(attacker).start]
    random = np.random.default_rng(derive_seed(attacker.seed, "made-up rows"))
    made_up = vary(attacker.columns, real, affordable_queries(attacker), random)
    answers = (attacker.query(part) for part, _ in progress.each(np.array_split(made_up, 10)) if len(part))
    return np.concatenate([real, made_up]), np.concatenate([attacker.embedded(slice(len(real))), *answers])


def fit_reader(attacker: Attacker, rows: np.ndarray, embeddings: np.ndarray, progress: Progress) -> Reader:
    shown, known, secrets = [*attacker.known, *attacker.sensitive], len(attacker.known), attacker.secrets(rows)
    code = RowCode.of([attacker.columns[column] for column in shown], rows[:, shown], attacker.device)
    heads = RowCode.of(attacker.hidden, secrets, attacker.device)
    truth, cells, owners = heads.encode(secrets), code.encode(rows[:, shown]), code.owners  # A blank has no loss.
    if not attacker.spec.has_support and len(rows) < ROWS_PER_INPUT * embeddings.shape[1]:
        people = None if attacker.people is None or attacker.spec.queries else attacker.people[: len(rows)]
        whiten, inputs = condensed(embeddings, targets_of(heads.encoder, secrets), people)
    else:
        whiten = whitener(embeddings)
        inputs = whiten(embeddings)
    x, reader = tensor(inputs, attacker.device), Reader.untrained(whiten, shown, code, heads)

    def loss(batch: Tensor) -> Tensor:
        told = torch.arange(known, device=x.device) < torch.randint(known + 1, (len(batch), 1), device=x.device)
        present = torch.cat([told, torch.rand(len(batch), len(shown) - known, device=x.device) < REVEALED], 1).to(x)
        outputs = reader.network(torch.cat([x[batch], cells[batch] * present[:, owners], present], dim=1))
        return (heads.losses(outputs, truth[batch]) * (1 - present[:, known:])).sum(dim=1).mean()

    held_out = attacker.reference[validation_rows(attacker)]
    released, answers = attacker.embedded(validation_rows(attacker)), heads.encode(attacker.secrets(held_out))
    # One network serves every K, so it is judged both with nothing known and with all that can be.
    asked = [mask(held_out, attacker.known[:k]) for k in {0, known}]
    minimise(
        loss,
        reader.network.parameters(),
        progress,
        rows=len(rows),
        epochs=attacker.spec.strong_epochs,
        batch_size=BATCH_SIZE,
        learning_rate=LEARNING_RATE,
        weight_decay=WEIGHT_DECAY,
        validate=lambda: -sum(float(heads.losses(reader.outputs(released, each), answers).mean()) for each in asked),
    )
    return reader


def strong(attacker: Attacker, targets: Targets, progress: Progress) -> dict[str, Recovery]:
    """Run Joint Probing and Cascade Probing, from one network.

    Both rank people by the joint reading, which takes no earlier guess for certain.
    """
    embedding, learning = progress.split(1, 1)
    with seeded(attacker.device, attacker.seed, "strong"):
        reader = fit_reader(attacker, *examples(attacker, embedding), learning)
    held_out = attacker.reference[validation_rows(attacker)]
    released = attacker.embedded(validation_rows(attacker))
    orders = [_order(attacker, reader, released, partial, held_out) for partial in attacker.reveal(held_out)]
    cascaded = [reader.cascade(targets.embeddings, *each) for each in zip(targets.partial, orders, strict=True)]
    outputs = torch.stack([reader.outputs(targets.embeddings, partial) for partial in targets.partial])
    scores = reader.heads.soften(outputs).cpu().numpy()
    return {
        "joint": Recovery(reader.heads.decode(outputs), scores=scores),
        "cascade": Recovery(np.stack(cascaded), orders, scores, reader.weights()),
    }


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
