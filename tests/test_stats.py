import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from core import Row
from core.base import stats


@given(trials=st.integers(1, 300), share=st.floats(0, 1))
def test_a_shares_interval_is_wilsons(trials, share):
    hits = round(share * trials)
    row = stats.share("accuracy", np.arange(trials) < hits)
    assert row.bounds == pytest.approx(tuple(binomtest(hits, trials).proportion_ci(method="wilson")), abs=1e-9)


@given(seed=st.integers(0, 999))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.permutation(50) < 20
    scores = random.integers(5, size=50) + truth  # with ties
    expected = [score(truth, scores > 2) for score in (metrics.f1_score, metrics.recall_score, metrics.precision_score)]
    assert [row.value for row in stats.detection(scores > 2, truth)] == pytest.approx(expected)
    assert stats.auc("auc", scores, truth).value == pytest.approx(metrics.roc_auc_score(truth, scores))
    balanced = metrics.balanced_accuracy_score(truth, scores > 2)
    assert stats.balanced_accuracy(scores > 2, truth).value == pytest.approx(balanced)


def test_an_aucs_interval_covers_chance_95_times_in_100():
    random = np.random.default_rng(0)
    rows = [stats.auc("auc", random.random(200), np.arange(200) < 80) for _ in range(600)]
    assert np.mean([row.low < 0.5 < row.high for row in rows]) == pytest.approx(0.95, abs=0.03)


def test_a_perfect_score_keeps_an_open_interval():
    assert stats.auc("auc", [0, 1, 2, 3], [0, 0, 1, 1]).low < 0.9
    assert stats.share("accuracy", [True] * 10).low < 0.9


@pytest.mark.parametrize(
    ("metric", "score", "baseline", "expected"),
    [("accuracy", 0.8, 0.6, 0.5), ("accuracy", 0.4, 0.6, -0.5), ("nmae", 0.05, 0.2, 0.75), ("accuracy", 1, 1, 0)],
)
def test_advantage_is_the_share_of_the_baselines_error_removed(metric, score, baseline, expected):
    found = stats.advantage(stats.exact(metric, score, 10), stats.exact(metric, baseline, 10))
    assert found.value == pytest.approx(expected)


def test_more_seeds_on_the_same_records_never_narrow_the_interval():
    def pooled(*values):
        rows = (Row("psnr", value, value - 1, value + 1, 50, {"seed": seed}) for seed, value in enumerate(values))
        (row,) = stats.pool(rows)
        return row

    assert pooled(30, 30, 30) == Row("psnr", 30, 29, 31, 50)
    assert pooled(29, 30, 31).low < 28


def test_thirty_people_who_are_all_recovered_leave_room_for_doubt():
    row = stats.mean_share("accuracy", np.ones(30))
    assert (row.value, row.high) == (1, 1)
    assert row.low == pytest.approx(0.8865, abs=1e-4)
    assert stats.mean_share("accuracy", [1, 0.5, 0]) == stats.mean("accuracy", [1, 0.5, 0])


@pytest.mark.parametrize("negatives", [20, 5000])
def test_scores_that_say_nothing_find_as_many_as_the_false_alarms(negatives):
    rng = np.random.default_rng(0)
    rows = [stats.true_positive_rate("tpr", rng.random(500), rng.random(negatives), 0.01) for _ in range(300)]
    assert np.mean([row.value for row in rows]) == pytest.approx(0.01, abs=0.002)
    assert np.mean([row.low <= 0.01 <= row.high for row in rows]) > 0.9
    assert stats.true_positive_rate("tpr", np.zeros(9), np.zeros(negatives), 0.01).value == pytest.approx(0.01)


def test_a_planted_share_is_found_at_few_false_alarms():
    rng = np.random.default_rng(0)
    row = stats.true_positive_rate("tpr", rng.random(5000) + (np.arange(5000) < 600), rng.random(5000), 0.01)
    assert row.low < 0.12 + 0.88 * 0.01 < row.high < 0.15
