import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import CliffSpec, run
from core.base.progress import Progress
from core.cliff.engine.compute import run_audit
from core.cliff.engine.plan import plan
from core.cliff.engine.queries import Ledger, remembering
from core.cliff.engine.split import split_rows
from core.cliff.parts import ATTACKS
from core.results.checkpoints import Checkpoints

from .planted import audit_of, leak_of, narrowed, noise

EVERY = [
    *((attack, attacker) for attack in ("cascade", "joint") for attacker in ("published", "strong")),
    *((attack, "published") for attack in ("direct_opt", "wgan", "tabsyn", "uifv")),
]


def scores(audit):
    rows = run_audit(audit, Checkpoints(), Progress()).rows
    means = (row for row in rows if row.metric == "accuracy" and not row["attribute"])
    return {(row["attack"], row["attacker"], row["k"]): row for row in means}


@pytest.fixture(scope="module")
def on_noise(adult):
    return scores(audit_of(narrowed(adult), noise, other_k=1, prior_epochs=10, search_steps=20))


@pytest.fixture(scope="module")
def on_leak(adult):
    """Among people of the four commonest occupations, since a briefly trained WGAN never makes the rare ones."""
    table = narrowed(adult)
    occupations = table.values[:, table.sensitive[1]].astype(int)
    common = np.isin(occupations, np.bincount(occupations).argsort()[-4:])
    table = dataclasses.replace(table, values=table.values[common], labels=table.labels[common])
    return scores(audit_of(table, leak_of(table), prior_epochs=100, restarts=4))


@pytest.mark.slow
def test_cascade_probing_is_far_above_guessing_on_adult():
    result = run(CliffSpec(attacks=[]))
    for k in range(6):
        guess = result.one("accuracy", attack="guess", k=k, attribute=None)
        for attacker in ("published", "strong"):
            cascade = result.one("accuracy", attack="cascade", attacker=attacker, k=k, attribute=None)
            assert cascade.low > guess.high + 0.25


@pytest.mark.parametrize(("attack", "attacker"), EVERY)
def test_no_attack_beats_known_only_on_embeddings_of_pure_noise(on_noise, attack, attacker):
    for k in (0, 1):
        assert on_noise[attack, attacker, k].value <= on_noise["known_only", None, k].high


@pytest.mark.parametrize(("attack", "attacker"), EVERY)
def test_every_attack_finds_a_planted_leak(on_leak, attack, attacker):
    """A search through a generator finds only the rows that the generator can make."""
    assert on_leak[attack, attacker, 0].value > (0.8 if attack in ("wgan", "tabsyn") else 0.98)
    assert on_leak["known_only", None, 0].value == on_leak["guess", None, 0].value < 0.4


@pytest.mark.parametrize("piece", plan(CliffSpec(attacks=list(ATTACKS))), ids=lambda piece: piece.name)
def test_no_prediction_follows_the_targets_hidden_values(adult, piece):
    """The targets' embeddings are held fixed while every cell that the attacker does not know is shuffled."""
    table = narrowed(adult)
    tiny = dict.fromkeys(("epochs", "joint_epochs", "strong_epochs", "prior_epochs", "surrogate_epochs"), 2)
    honest = audit_of(table, leak_of(table), search_steps=3, records=100, **tiny)
    values, hidden = table.values.copy(), np.ix_(honest.split.targets, table.sensitive)
    values[hidden] = np.random.default_rng(0).permutation(values[hidden])
    changed_rows = values[honest.split.targets]

    def query(rows):
        return honest.query(honest.people if np.array_equal(rows, changed_rows) else rows)

    changed = dataclasses.replace(honest, table=dataclasses.replace(table, values=values), query=query)
    assert not np.array_equal(changed.people, honest.people)
    before, after = (piece.function(*audit.sides(), Progress()) for audit in (honest, changed))
    if not isinstance(before, dict):
        before, after = {piece.name: before}, {piece.name: after}
    for name in before:
        np.testing.assert_array_equal(before[name].values, after[name].values)


@given(st.integers(200, 5000), st.integers(20, 3000), st.integers(50, 3000), st.integers(20, 3000), st.integers(0, 9))
def test_support_reference_and_target_rows_never_overlap(count, support, reference, targets, seed):
    spec = CliffSpec(support_rows=support, reference_rows=reference, target_rows=targets)
    parts = dataclasses.astuple(split_rows(spec, count, seed))
    assert len(set(np.concatenate(parts))) == sum(map(len, parts))
    assert min(map(len, parts)) >= 20


def test_every_repeat_attacks_the_same_targets_with_its_own_support():
    first, second = (split_rows(CliffSpec(), 303, seed) for seed in (0, 1))
    assert np.array_equal(first.targets, second.targets)
    assert not np.array_equal(first.support, second.support)


def test_each_distinct_row_is_embedded_once_and_counted_once():
    asked = []
    ledger = Ledger(remembering(lambda rows: asked.append(len(rows)) or noise(rows)))
    rows = np.array([[1, np.nan], [2, 3], [1, np.nan]])
    np.testing.assert_array_equal(ledger(rows, 0), noise(rows))
    ledger(rows[:1], 1)
    ledger(np.array([[4.0, 4.0]]))
    assert asked == [2, 1]
    assert [ledger.count(k) for k in range(3)] == [3, 2, 1]


def test_an_injected_rounding_error_hurts_at_k_0_alone(adult):
    table = narrowed(adult)
    leak, mixing = leak_of(table), np.random.default_rng(0).normal(size=(2, 28))

    def query(rows):
        return leak(rows) + 0.01 * np.nan_to_num(rows[:, :2]) @ mixing

    rows = audit_of(table, query, faults=[1e-4]).rounding(Progress()).rows
    found = {(row["fault"], row["k"]): row.value for row in rows if row.metric == "accuracy" and not row["attribute"]}
    assert min(found[0, 0], found[0, 1], found[1e-4, 1]) > 0.95
    assert found[1e-4, 0] < 0.5
