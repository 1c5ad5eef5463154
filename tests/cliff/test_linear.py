"""Our ridge regression equals scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from core.cliff.engine.linear import PENALTIES, ridge


@pytest.mark.parametrize(("rows", "width"), [(200, 10), (40, 90)])
def test_the_penalties_and_the_estimates_are_those_of_ridge_cv(rows, width):
    random = np.random.default_rng(0)
    x, new = random.normal(size=(2, rows, width)) * np.logspace(-2, 2, width)
    y = np.c_[x[:, 0] * 100, x[:, -1] / 200, np.zeros(rows)] + random.normal(size=(rows, 3))
    scale, ours = StandardScaler().fit(x), ridge(x, y)
    theirs = RidgeCV(PENALTIES, alpha_per_target=True).fit(scale.transform(x), y)
    np.testing.assert_allclose(ours.penalties, theirs.alpha_)
    np.testing.assert_allclose(ours.errors, -theirs.best_score_, rtol=1e-5)
    np.testing.assert_allclose(ours.read(new) + y.mean(axis=0), theirs.predict(scale.transform(new)), atol=1e-6)
