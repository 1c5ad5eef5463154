from dataclasses import replace

import numpy as np
import pytest

from core.base import stats
from core.base.progress import Progress
from core.unlearn.engine import informed, proxies

from .small import engine_of, request_of


@pytest.mark.parametrize(("model", "least"), [("logistic", 0.8), ("forest", 0.65)])
def test_the_attack_finds_canaries_in_the_original_model_and_nothing_in_the_retrained_one(model, least):
    size = {"rounds": 30, "rates": [0.02], "shadows": 32, "audits": 15, "clients": 2, "shards": 1, "trees": 5}
    request = request_of(dataset="german", model=model, tune=False, **size)
    rows = informed.attack(request, engine_of, True, Progress())
    found = {row["method"]: row for row in rows if row["seed"] is None and row.metric == "canary_auc"}
    assert found["original"].low > least
    margin = found["retrain"].high - found["retrain"].low  # four standard errors
    assert abs(found["retrain"].value - 0.5) < 0.75 * margin < 0.12


@pytest.mark.parametrize("shift", [0, 3, -3])
def test_a_trace_is_found_whichever_way_it_points_and_none_in_noise(shift):
    rng = np.random.default_rng(0)
    members = informed.draw_members(132, 10, 4, rng)
    logits = rng.normal(size=members.shape) + 10 * rng.normal(size=40) + shift * members
    scores = informed.likelihood_ratios(logits[:32], members[:32], logits[32:])
    auc = stats.auc("auc", scores.ravel(), members[32:].ravel()).value
    assert auc > 0.95 if shift else abs(auc - 0.5) < 0.03


@pytest.mark.parametrize("forget", ["rows", "person", "client", "group"])
def test_who_is_retained_says_nothing_of_which_candidates_took_part(forget):
    request = request_of(forget=forget)
    one, other = (np.arange(len(request.eligible)) == person for person in np.flatnonzero(request.eligible)[:2])
    first, second = request.trial(0, one, other), request.trial(0, other, one)
    np.testing.assert_array_equal(first.retained, second.retained)
    np.testing.assert_array_equal(first.owners, second.owners)
    assert first.forgotten[:, one].all()
    assert not first.present[other].any()


def test_a_copied_column_is_given_away_and_a_random_one_is_not():
    data = request_of(dataset="german").data
    names = [column.name for column in data.encoder.columns]
    target, source, rng = names.index("age"), names.index("credit amount"), np.random.default_rng(0)

    def advantage(make):
        def changed(rows):
            values = rows.values.copy()
            values[:, target] = make(values)
            return replace(rows, values=values)

        planted = replace(data, train=changed(data.train), test=changed(data.test))
        return next(row for row in proxies.recover(planted, "age") if row.metric == "advantage")

    assert advantage(lambda values: values[:, source]).low > 0.7
    assert advantage(lambda values: rng.normal(size=len(values))).low < 0
