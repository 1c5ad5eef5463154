import numpy as np
import pytest

from core import CliffSpec, LeaklabError, Transform
from core.base.privacy import gaussian_epsilon
from core.base.progress import Progress
from core.cliff.engine.compute import defend, run_audit
from core.cliff.engine.defences import Owner, epsilon
from core.cliff.parts import DEFENCES
from core.results.checkpoints import Checkpoints

from .planted import CPU, audit_of, leak_of, narrowed, noise


def owner_of(table, query=noise):
    rows = table.values[:300]
    return Owner(CliffSpec(surrogate_epochs=2), 0, CPU, table, rows, query(rows))


@pytest.fixture
def owner(adult):
    return owner_of(adult)


@pytest.fixture
def rows(adult):
    return adult.values[300:1300]


def fitted(owner, name, strength):
    return DEFENCES[name].function(owner, strength)


def test_strength_zero_is_no_defence_except_in_erasure():
    spec = CliffSpec(**dict.fromkeys(DEFENCES, (0,)))
    assert spec.defences() == [("erasure", 0), ("erasure_pca", 0)]


def test_noise_has_its_stated_size_and_is_fresh_in_every_answer(owner, rows):
    defence, embeddings = fitted(owner, "noise", 0.5), noise(rows)
    assert (defence(embeddings) - owner.normalised(embeddings)).std() == pytest.approx(0.5, rel=0.03)
    assert (defence(embeddings) - defence(embeddings)).std() == pytest.approx(0.5 * 2**0.5, rel=0.03)


def test_the_attackers_queries_get_fresh_noise_too(adult):
    audit, _ = defend(audit_of(adult, noise), "noise", 0.5)
    assert (audit.query(audit.people) - audit.query(audit.people)).std() == pytest.approx(0.5 * 2**0.5, rel=0.05)


def test_clipped_embeddings_lie_within_the_distance_that_epsilon_assumes(owner, rows):
    lengths = np.linalg.norm(fitted(owner, "clipped_noise", 1).without_noise(noise(rows)), axis=1)
    assert lengths.max() == pytest.approx(4)
    assert epsilon(owner.width, 2) == gaussian_epsilon(8, 2)


@pytest.mark.parametrize("name", ["pca", "distillation", "truncation", "erasure_pca"])
def test_the_strength_is_the_share_of_the_width_removed(owner, rows, name):
    assert fitted(owner, name, 0.75)(rows if DEFENCES[name].of_rows else noise(rows)).shape == (len(rows), 4)


def test_pca_keeps_the_directions_of_most_variance(adult, rows):
    def stretched(rows):
        return noise(rows) * ([30] + [1] * 15)

    kept = fitted(owner_of(adult, stretched), "pca", 0.95)(stretched(rows))
    assert abs(np.corrcoef(kept[:, 0], noise(rows)[:, 0])[0, 1]) > 0.99


def test_after_erasure_no_direction_covaries_with_a_secret_and_the_rest_is_kept(adult):
    def leaky(rows):
        return np.hstack([leak_of(adult)(rows), noise(rows)])

    owner = owner_of(adult, leaky)
    erased, secrets = fitted(owner, "erasure", 0)(owner.embeddings), leak_of(adult)(owner.rows)
    assert np.abs(erased.T @ (secrets - secrets.mean(axis=0))).max() / len(erased) < 1e-6
    assert np.corrcoef(erased[:, -1], owner.embeddings[:, -1])[0, 1] > 0.9


def test_bytes_and_bits_have_as_many_levels_as_they_say(owner):
    rounded = fitted(owner, "int8", 1)(owner.embeddings)
    assert max(len(np.unique(column)) for column in rounded.T) <= 256
    assert np.corrcoef(rounded[:, 0], owner.embeddings[:, 0])[0, 1] > 0.999
    np.testing.assert_array_equal(fitted(owner, "binary", 1)(owner.embeddings), owner.embeddings > 0)


@pytest.mark.parametrize("name", [name for name, defence in DEFENCES.items() if not defence.of_rows])
def test_a_saved_transform_does_what_the_fitted_one_did(owner, rows, name, tmp_path):
    defence = Transform(**vars(fitted(owner, name, 0.5)) | {"takes": owner.width})
    defence.save(tmp_path / "saved")
    loaded = Transform.load(tmp_path / "saved")
    np.testing.assert_allclose(loaded.without_noise(noise(rows)), defence.without_noise(noise(rows)))
    assert loaded.sigma == defence.sigma
    with pytest.raises(LeaklabError, match="takes rows of 16 numbers"):
        loaded(noise(rows)[:, 1:])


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
