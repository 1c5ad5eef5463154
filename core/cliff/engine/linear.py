"""This module holds our linear probe.

Where the rows are few and the embedding is wide, it finds what a network would miss.
"""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

from ...work import Progress
from .networks import RowCode, tensor
from .threat import Attacker, Recovery, Targets

PENALTIES = np.logspace(-6, 5, 12)  # each output takes the one with the least leave-one-out error


def ridge_reader(inputs: np.ndarray, outputs: np.ndarray) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
    """Return the fitted map, and each output's penalty."""
    scale = StandardScaler()
    ridge = RidgeCV(PENALTIES, alpha_per_target=True).fit(scale.fit_transform(inputs.astype(float)), outputs)
    return lambda asked: ridge.predict(scale.transform(asked.astype(float))).reshape(len(asked), -1), ridge.alpha_


def unseen_readings(inputs: np.ndarray, outputs: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Return what such a map makes of each row when it has not learned from that row."""
    scaled = StandardScaler().fit_transform(inputs.astype(float))
    return cross_val_predict(Ridge(penalties, solver="svd"), scaled, outputs, cv=5).reshape(len(inputs), -1)


def attack(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    """At each K, read the hidden cells from the embedding and the known cells by ridge regression."""
    hidden = attacker.reference[:, attacker.sensitive]
    heads = RowCode.of([attacker.columns[column] for column in attacker.sensitive], hidden, attacker.device)
    code, known = RowCode.of(attacker.columns, attacker.reference, attacker.device), list(attacker.known)
    shown = np.isin(code.owners.cpu().numpy(), known)

    def inputs(embeddings: np.ndarray, partial: np.ndarray) -> np.ndarray:
        return np.hstack([embeddings, code.encode(partial).cpu().numpy()[:, shown]])

    values, embedded = [], attacker.embedded()
    for (taught, asked), _ in progress.each([*zip(attacker.reveal(attacker.reference), targets.partial, strict=True)]):
        read, _ = ridge_reader(inputs(embedded, taught), heads.encode(hidden).cpu().numpy())
        values.append(heads.decode(tensor(read(inputs(targets.embeddings, asked)), attacker.device)))
    return Recovery(np.stack(values))
