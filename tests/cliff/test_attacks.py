import dataclasses
import hashlib

import numpy as np
import pytest
import torch
from torch import nn

from core import CliffSpec, run
from core.cliff import decoders
from core.cliff.models import remembering, tabpfn_query
from core.cliff.study import audit_query, split_rows
from core.cliff.threat import Attacker, mask
from core.data.tables import load_table, one_hot
from core.tensors import generator
from core.work import Progress

CPU = torch.device("cpu")
SPEC = CliffSpec(hidden=[64], epochs=12, joint_epochs=12, reference_rows=1000)


@pytest.fixture(scope="module")
def adult():
    return load_table("adult")


def audit(table, query):
    rows = audit_query(SPEC, table, split_rows(SPEC, len(table.labels), 0), query, 0, CPU, Progress()).rows
    return {(row["attack"], row["k"]): row for row in rows if row.metric == "accuracy" and not row["attribute"]}


def test_cascade_probing_is_far_above_guessing_on_adult():
    result = run(CliffSpec())
    for k in range(6):
        cascade, guess = (result.one("accuracy", attack=name, k=k, attribute=None) for name in ("cascade", "guess"))
        assert cascade.low > guess.high + 0.25


def test_no_attack_beats_known_only_on_embeddings_of_pure_noise(adult):
    def noise(rows):
        seeds = (int.from_bytes(hashlib.sha256(row.tobytes()).digest()[:8]) for row in rows)
        return np.stack([np.random.default_rng(seed).normal(size=16) for seed in seeds])

    scores = audit(adult, noise)
    for attack in ("cascade", "joint"):
        for k in range(6):
            assert scores[attack, k].value <= scores["known_only", k].high


def test_both_attacks_find_a_planted_leak(adult):
    columns = tuple(adult.columns[column] for column in adult.sensitive)
    scores = audit(adult, lambda rows: one_hot(columns, rows[:, adult.sensitive]))
    assert min(scores[attack, k].value for attack in ("cascade", "joint") for k in range(6)) > 0.99
    assert scores["known_only", 0].value == scores["guess", 0].value < scores["known_only", 5].low


def test_support_reference_and_target_rows_never_overlap():
    first, second = (split_rows(CliffSpec(), 303, seed) for seed in (0, 1))
    assert sorted(np.concatenate(dataclasses.astuple(first))) == list(range(303))
    assert np.array_equal(first.targets, second.targets)
    assert not np.array_equal(first.support, second.support)


def test_a_rows_embedding_does_not_depend_on_the_rows_queried_with_it(adult):
    query = tabpfn_query(SPEC, adult.values[:100], adult.labels[:100], 0)
    rows = np.concatenate([adult.values[100:110], mask(adult.values[100:110], adult.known[:1])] * 2)
    alone = np.concatenate([query(row[None]) for row in rows[:20]] * 2)
    np.testing.assert_allclose(remembering(query)(rows), alone, atol=1e-4)


def test_a_stack_computes_what_plain_networks_compute():
    stack, x = decoders.Stack(3, [5, 8, 4], generator("weights")), torch.randn(3, 7, 5, generator=generator("x"))
    with torch.no_grad():
        for parameter in stack.parameters():
            parameter += torch.randn(parameter.shape, generator=generator("members differ"))
    for member in range(3):
        plain = nn.Sequential(nn.Linear(5, 8), nn.LayerNorm(8), nn.GELU(), nn.Linear(8, 4))
        weights, biases = [w[member].T for w in stack.weights], [b[member, 0] for b in stack.biases]
        own = weights[0], biases[0], stack.gains[0][member, 0], stack.offsets[0][member, 0], weights[1], biases[1]
        plain.load_state_dict(dict(zip(plain.state_dict(), own, strict=True)))
        torch.testing.assert_close(stack(x)[member], plain(x[member]))


def test_decoders_trained_together_equal_those_trained_alone(adult):
    spec = CliffSpec(hidden=[16], epochs=6, patience=2)
    attacker = Attacker(spec, 0, CPU, adult.columns, adult.known, adult.sensitive, None, adult.values[:200])
    inputs, learns = np.random.default_rng(0).normal(size=(3, 200, 6)), np.eye(3)
    together = decoders.fit(attacker, inputs, learns, Progress(), validate=True).stack.state_dict()
    for member in range(3):
        alone = decoders.fit(attacker, inputs[[member]], learns[[member]], Progress(), validate=True)
        for name, tensor in alone.stack.state_dict().items():
            torch.testing.assert_close(together[name][member], tensor[0], atol=1e-4, rtol=0)
