import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import norm

from core import LeaklabError
from core.base.privacy import gaussian_epsilon


@pytest.mark.parametrize(("sigma", "epsilon"), [(3.7306, 1), (7.0318, 0.5), (1.9938, 2), (1, 4.3772)])
def test_epsilon_matches_known_values_of_the_analytic_gaussian_mechanism(sigma, epsilon):
    assert gaussian_epsilon(1, sigma, 1e-5) == pytest.approx(epsilon, abs=1e-3)


@given(sigma=st.floats(0.3, 20))
def test_epsilon_meets_the_definition_of_differential_privacy_exactly(sigma):
    epsilon = gaussian_epsilon(1, sigma, 1e-5)
    start = 0.5 + epsilon * sigma**2  # from here on one density is over e^epsilon times the other

    def excess(x):
        return norm.pdf(x, 1, sigma) - math.exp(epsilon) * norm.pdf(x, 0, sigma)

    assert quad(excess, start, start + 10 * sigma, epsabs=1e-12)[0] == pytest.approx(1e-5, rel=1e-3)


def test_epsilon_stays_finite_for_faint_noise_and_is_zero_for_overwhelming_noise():
    assert 512**2 / 2 < gaussian_epsilon(512, 1) < 512**2
    assert gaussian_epsilon(1, 1e6) == 0


@pytest.mark.parametrize("sigma", [1e-6, 1e-9, 1e-12, 1e-100])
def test_epsilon_of_the_faintest_noise_is_its_known_limit(sigma):
    """The second term of the mechanism's delta vanishes, which leaves a normal tail."""
    mu = 16 / sigma
    assert gaussian_epsilon(16, sigma) == pytest.approx(mu * (mu / 2 + norm.isf(1e-5)), rel=1e-12)


def test_an_epsilon_past_every_float_gets_a_sentence():
    with pytest.raises(LeaklabError, match="too faint"):
        gaussian_epsilon(16, 1e-200)
