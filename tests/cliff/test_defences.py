import numpy as np
import pytest

from core import CliffSpec
from core.cliff.engine.compute import run_audit
from core.cliff.engine.defences import Owner, defend, epsilon
from core.cliff.parts import DEFENCES
from core.privacy import gaussian_epsilon
from core.work import Checkpoints, Progress

from .planted import CPU, audit_of, leak_of, narrowed, noise


@pytest.fixture
def owner(adult):
    return Owner(CliffSpec(surrogate_epochs=2), 0, CPU, adult.columns, adult.values[:300], noise)


@pytest.fixture
def rows(adult):
    return adult.values[300:1300]


@pytest.mark.parametrize("name", DEFENCES)
def test_a_defence_at_zero_strength_changes_nothing(owner, rows, name):
    np.testing.assert_array_equal(defend(owner, name, 0)(rows), noise(rows))


def test_noise_has_its_stated_size_and_is_fresh_in_every_answer(owner, rows):
    query = defend(owner, "noise", 0.5)
    assert (query(rows) - owner.normalised(rows)).std() == pytest.approx(0.5, rel=0.03)
    assert (query(rows) - query(rows)).std() == pytest.approx(0.5 * 2**0.5, rel=0.03)


def test_clipped_embeddings_lie_within_the_distance_that_epsilon_assumes(owner, rows):
    lengths = np.linalg.norm(defend(owner, "clipped_noise", 1e-9)(rows), axis=1)
    assert lengths.max() == pytest.approx(4)
    assert epsilon(owner, 2) == gaussian_epsilon(8, 2)


@pytest.mark.parametrize("name", ["pca", "distillation"])
def test_the_strength_is_the_share_of_the_width_removed(owner, rows, name):
    assert defend(owner, name, 0.75)(rows).shape == (len(rows), 4)


def test_pca_keeps_the_directions_of_most_variance(adult, rows):
    stretched = Owner(CliffSpec(), 0, CPU, adult.columns, adult.values[:300], lambda x: noise(x) * ([30] + [1] * 15))
    kept = defend(stretched, "pca", 0.95)(rows)
    assert abs(np.corrcoef(kept[:, 0], noise(rows)[:, 0])[0, 1]) > 0.99


def test_the_attacker_is_retrained_behind_a_defence_and_heavy_noise_ends_the_leak(adult):
    table = narrowed(adult)
    audit = audit_of(table, leak_of(table), attacks=[], attackers=["published"], noise=[100], pca=[0.01])
    rows = run_audit(audit, Checkpoints(), Progress()).rows
    at_0 = (row for row in rows if row.metric == "accuracy" and row["k"] == 0 and not row["attribute"])
    found = {(row["attack"], row["defence"]): row for row in at_0}
    assert found["cascade", "pca"].value > 0.98  # a rotation, which an attacker trained without it could not read
    assert found["cascade", "noise"].value <= found["guess", None].high
    aucs = {row["defence"]: row for row in rows if row.metric == "task_auc"}
    assert aucs[None].exceeds(aucs["noise"])
