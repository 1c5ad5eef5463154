"""This module holds what can be said of the targets without their embeddings."""

import numpy as np

from ...data.encoding import RowEncoder
from ...work import Progress
from .decoders import fit
from .threat import Attacker, Recovery, Targets


def guess(attacker: Attacker, targets: Targets) -> Recovery:
    """Return each attribute's commonest category, or its median."""
    typical = [
        np.bincount(cells.astype(int)).argmax() if attacker.columns[column].categories else np.median(cells)
        for column, cells in zip(attacker.sensitive, attacker.reference[:, attacker.sensitive].T, strict=True)
    ]
    return Recovery(np.tile(np.array(typical, dtype=float), (*targets.partial.shape[:2], 1)))


def known_only(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    """Train the attacks' own decoder on the known columns in place of the embedding. At K = 0 that is a guess."""

    def encode(partial: np.ndarray) -> np.ndarray:
        return np.stack([RowEncoder.unscaled(attacker.columns).encode(rows) for rows in partial[1:]])

    values = guess(attacker, targets).values
    if attacker.known:
        learns = np.ones((len(attacker.known), len(attacker.sensitive)))
        decoders = fit(attacker, encode(attacker.reveal(attacker.reference)), learns, progress, validate=True)
        values[1:] = decoders.predict(encode(targets.partial))
    return Recovery(values)
