"""This module holds what can be said of the targets without their embeddings."""

from dataclasses import replace

import numpy as np

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ..parts import OUR_ATTACKS
from .decoders import fit
from .plan import plan
from .queries import Ledger
from .threat import Attacker, Recovery, Targets


def commonest(attacker: Attacker, secrets: np.ndarray) -> np.ndarray:
    """Return each attribute's commonest category, or its median."""
    typical = [
        np.bincount(cells[np.isfinite(cells)].astype(int), minlength=1).argmax()
        if column.categories
        else np.ma.median(np.ma.masked_invalid(cells))
        for column, cells in zip(attacker.hidden, secrets.T, strict=True)
    ]
    return np.array(typical, dtype=float)


def guess(attacker: Attacker, targets: Targets) -> Recovery:
    return Recovery(np.tile(commonest(attacker, attacker.secrets(attacker.reference)), (*targets.partial.shape[:2], 1)))


def known_only(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    """Train the paper's decoder on the known columns in place of the embedding. At K = 0 that is a guess."""

    def encode(partial: np.ndarray) -> np.ndarray:
        return np.stack([RowEncoder.unscaled(attacker.columns).encode(rows) for rows in partial[1:]])

    learns, asked = np.ones((len(attacker.known), len(attacker.sensitive))), encode(targets.partial)
    decoders = fit(attacker, encode(attacker.reveal(attacker.reference)), learns, progress, validate=True)
    values, scores = decoders.predict(asked), decoders.scores(asked)
    values = np.concatenate([guess(attacker, targets).values[:1], values])
    return Recovery(values, scores=np.concatenate([np.zeros_like(scores[:1]), scores]))


def rivals(attacker: Attacker, targets: Targets, progress: Progress) -> list[Recovery]:
    """Run that decoder, and each of our attacks on embeddings that are all zeros.

    An attack that merely makes better use of the known columns then finds no leak.
    """
    if not attacker.known:
        return []

    def zeros(rows: np.ndarray) -> np.ndarray:
        return np.zeros((len(rows), 1))

    blind = replace(attacker, query=Ledger(zeros), given=None), Targets(zeros(targets.embeddings), targets.partial)
    pieces = [piece for piece in plan(attacker.spec) if piece.name in ("strong", *OUR_ATTACKS)]
    decoding, attacking = progress.split(1, 4)
    found = [piece.run(*blind, part) for piece, part in attacking.each(pieces)]
    return [known_only(attacker, targets, decoding), *(each for named in found for each in named.values())]
