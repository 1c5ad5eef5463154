"""This module holds our linear probe.

Where the rows are few and the embedding is wide, it finds what a network would miss.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from .threat import Attacker, Recovery, Targets

PENALTIES = np.logspace(-6, 5, 12)  # each output takes the one with the least leave-one-out error


@dataclass(frozen=True)
class Projection:
    centre: np.ndarray
    matrix: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.matrix


def ridge(inputs: np.ndarray, outputs: np.ndarray, people: np.ndarray | None = None) -> tuple[Projection, np.ndarray]:
    """Return the map to the outputs less their mean, and each output's penalty.

    A row that is left out must leave no twin behind, so the penalties are chosen on one row of each of the `people`.
    """
    scale = StandardScaler()
    scaled = scale.fit_transform(inputs.astype(float))
    firsts = slice(None) if people is None else np.unique(people, return_index=True)[1]
    model = RidgeCV(PENALTIES, alpha_per_target=True).fit(scaled[firsts], outputs[firsts])
    penalties = model.alpha_ * len(scaled) / len(scaled[firsts])
    if people is not None:
        model = Ridge(penalties).fit(scaled, outputs)
    return Projection(scale.mean_, (np.atleast_2d(model.coef_) / scale.scale_).T), penalties


def unseen_readings(inputs: np.ndarray, outputs: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Return what such a map makes of each row when it has not learned from that row, or from its neighbours."""
    scaled = StandardScaler().fit_transform(inputs.astype(float))
    readings = cross_val_predict(Ridge(penalties, solver="svd"), scaled, outputs, cv=5)
    return readings.reshape(len(inputs), -1) - outputs.mean(axis=0)


def targets_of(heads: RowEncoder, secrets: np.ndarray) -> np.ndarray:
    """Encode the secrets for a regression. A blank gets its column's mean, which teaches nothing."""
    vectors, present = heads.encode(secrets).astype(float), np.isfinite(secrets)[:, heads.sources]
    return np.where(present, vectors, vectors.sum(axis=0) / present.sum(axis=0).clip(min=1))


def attack(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    """At each K, read the hidden cells from the embedding and the known cells by ridge regression."""
    secrets, known = attacker.secrets(attacker.reference), list(attacker.known)
    heads, code = RowEncoder.fit(attacker.hidden, secrets), RowEncoder.fit(attacker.columns, attacker.reference)
    outputs, shown = targets_of(heads, secrets), np.isin(code.sources, known)

    def inputs(embeddings: np.ndarray, partial: np.ndarray) -> np.ndarray:
        return np.hstack([embeddings, code.encode(partial)[:, shown]])

    scores, embedded = [], attacker.embedded()
    for (taught, asked), _ in progress.each([*zip(attacker.reveal(attacker.reference), targets.partial, strict=True)]):
        read, _ = ridge(inputs(embedded, taught), outputs, attacker.people)
        scores.append(read(inputs(targets.embeddings, asked)) + outputs.mean(axis=0))
    return Recovery(heads.decode(np.stack(scores)), scores=np.stack(scores))
