import numpy as np
import pytest

from core.base.progress import Progress
from core.unlearn.engine.forest import Forest

from .small import request_of


def unlearn(**settings):
    request = request_of(dataset="german", model="forest", **settings)
    return request, Forest(request).unlearn([request.trial(0)], Progress())[0]


@pytest.mark.parametrize("forget", ["rows", "person", "client", "group", "columns"])
def test_unlearning_equals_retraining_prediction_for_prediction(forget):
    request, cases = unlearn(forget=forget, skew=0.5)
    x = np.vstack([request.data.test.x, request.data.train.x])
    for case in cases:
        np.testing.assert_array_equal(case["", "exact"].predict(x), case["", "retrain"].predict(x))
        assert not np.array_equal(case["", "exact"].predict(x), case["", "original"].predict(x))


def test_only_what_a_request_touches_is_refitted():
    def refitted(**settings):
        return [case["", "exact"].facts["refitted"] for case in unlearn(**settings)[1]]

    assert 0 < refitted(forget="person")[0] <= 1 / 10  # one shard of five clients' two
    assert refitted(forget="client") == [0]  # its trees are dropped, and none is grown
    assert all(0.4 < share < 0.9 for share in refitted(forget="columns"))
    assert refitted(rates=[0.5]) == [1]


def test_the_forest_no_longer_reads_a_forgotten_column():
    request, (case,) = unlearn(forget="columns", columns=["checking account"])
    x = request.data.test.x
    other = np.where(request.cases[0].features, x, np.roll(x, 1, axis=0))
    np.testing.assert_array_equal(case["", "exact"].predict(x), case["", "exact"].predict(other))
    assert not np.array_equal(case["", "original"].predict(x), case["", "original"].predict(other))
