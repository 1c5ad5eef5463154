"""This module computes the guarantee of Gaussian noise on a clipped vector."""

import math

from scipy.optimize import brentq
from scipy.special import erfcx, ndtr

from .errors import LeaklabError
from .metrics import DELTA

FAR = 38  # Beyond this many deviations, a normal tail is 0 in floating point.


def gaussian_epsilon(sensitivity: float, sigma: float, delta: float = DELTA) -> float:
    """Return the least epsilon of one release, by the analytic Gaussian mechanism (Balle and Wang, 2018, Theorem 8).

    The textbook formula sqrt(2 ln(1.25 / delta)) * sensitivity / sigma holds only up to epsilon 1; this holds for all.
    """
    mu = sensitivity / sigma
    if not math.isfinite(mu * mu):
        raise LeaklabError(f"Noise of {sigma:g} is too faint for its epsilon to be a number; choose a larger one.")

    def excess(tail: float) -> float:
        """With epsilon = mu * (mu / 2 + tail), e^epsilon cancels against the normal density, and cannot overflow."""
        return ndtr(-tail) - math.exp(-(tail**2) / 2) * erfcx((mu + tail) / math.sqrt(2)) / 2 - delta

    least = max(-mu / 2, -FAR)
    if excess(least) <= 0:
        return 0.0
    return mu * (mu / 2 + float(brentq(excess, least, FAR, xtol=1e-14)))
