"""This module computes the guarantee of Gaussian noise on a clipped vector."""

import math

from scipy.optimize import brentq
from scipy.special import log_ndtr

DELTA = 1e-5


def gaussian_epsilon(sensitivity: float, sigma: float, delta: float = DELTA) -> float:
    """Return the least epsilon of one release, by the analytic Gaussian mechanism (Balle and Wang, 2018, Theorem 8).

    The textbook formula sqrt(2 ln(1.25 / delta)) * sensitivity / sigma holds only up to epsilon 1; this holds for all.
    """
    mu = sensitivity / sigma

    def excess(epsilon: float) -> float:
        return math.exp(log_ndtr(mu / 2 - epsilon / mu)) - math.exp(epsilon + log_ndtr(-mu / 2 - epsilon / mu)) - delta

    if excess(0) <= 0:
        return 0.0
    return float(brentq(excess, 0, mu * (mu / 2 + 10)))
