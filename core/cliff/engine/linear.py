"""This module holds ridge regression, on which our probes rest."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

from ...data.encoding import RowEncoder

PENALTIES = np.logspace(-6, 5, 12)  # Each output takes the one with the least leave-one-out error.
ROUNDING = 1e-13  # A direction with less than this share of the largest variance holds nothing else.


@dataclass(frozen=True)
class Projection:
    centre: np.ndarray
    matrix: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.matrix


@dataclass(frozen=True)
class Regression:
    read: Projection  # It gives the outputs less their means.
    penalties: np.ndarray  # (outputs,)
    errors: np.ndarray  # (outputs,) the mean squared error on rows that were left out


def ridge(inputs: np.ndarray, outputs: np.ndarray, people: np.ndarray | None = None, scale: bool = True) -> Regression:
    """Fit what scikit-learn's RidgeCV does with a penalty for each output, in a sixth of its time.

    A row that is left out must leave no twin behind, so the penalties are chosen on one row of each of the `people`.
    """
    scaler = StandardScaler(with_std=scale)
    x = scaler.fit_transform(inputs.astype(float))
    firsts = np.arange(len(x)) if people is None else np.unique(people, return_index=True)[1]
    left, variances, right = _decomposed(x[firsts] - x[firsts].mean(axis=0))
    errors = _left_out_errors(left, variances, outputs[firsts] - outputs[firsts].mean(axis=0))
    penalties = PENALTIES[errors.argmin(axis=0)] * len(x) / len(firsts)
    if people is not None:
        left, variances, right = _decomposed(x)
    gains = np.sqrt(variances)[:, None] / (variances[:, None] + penalties)
    weights = right @ (gains * (left.T @ (outputs - outputs.mean(axis=0))))
    read = Projection(scaler.mean_, weights / scaler.scale_[:, None] if scale else weights)
    return Regression(read, penalties, errors.min(axis=0))


def _decomposed(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, the squared singular values and V, from the smaller of the two Gram matrices."""
    if x.shape[1] > len(x):
        right, variances, left = _decomposed(x.T)
        return left, variances, right
    variances, right = np.linalg.eigh(x.T @ x)
    kept = variances > ROUNDING * variances.max()
    return x @ (right[:, kept] / np.sqrt(variances[kept])), variances[kept], right[:, kept]


def _left_out_errors(left: np.ndarray, variances: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Return (penalties, outputs). Leaving a row out divides its residual by one less its leverage."""
    kept = variances / (variances + PENALTIES[:, None])  # (penalties, directions)
    spare, parts = (1 - 1 / len(left) - kept @ np.square(left).T).clip(min=ROUNDING), left.T @ outputs
    residuals = (outputs - left @ (each[:, None] * parts) for each in kept)
    return np.stack([np.square(each / room[:, None]).mean(axis=0) for each, room in zip(residuals, spare, strict=True)])


def unseen_readings(inputs: np.ndarray, outputs: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Return what such a map makes of each row when it has not learned from that row, or from its neighbours."""
    scaled = StandardScaler().fit_transform(inputs.astype(float))
    readings = cross_val_predict(Ridge(penalties, solver="svd"), scaled, outputs, cv=5)
    return readings.reshape(len(inputs), -1) - outputs.mean(axis=0)


def targets_of(heads: RowEncoder, secrets: np.ndarray) -> np.ndarray:
    """Encode the secrets for a regression."""
    return filled(np.where(np.isfinite(secrets)[:, heads.sources], heads.encode(secrets), np.nan))


def filled(outputs: np.ndarray) -> np.ndarray:
    """Give each blank its column's mean, which teaches nothing."""
    present = np.isfinite(outputs)
    return np.where(present, outputs, np.nansum(outputs, axis=0, dtype=float) / present.sum(axis=0).clip(min=1))
