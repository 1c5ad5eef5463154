"""A spec keeps its key while its study keeps its revision, so that a stored result is found again."""

import pytest

from core.runs.identity import Identity
from core.studies import STUDIES, make_spec

QUICK_KEYS = {"cliff-7c4d6a13c5c0ac23": 1, "cut-3d7e44f510185818": 1, "noise-d7dda283cb5b9968": 1}
QUICK_KEYS |= {"unlearn-618b6cc4be4857e2": 2}
ADDED_SINCE = {"cut": {"simulator_steps": 0}}


@pytest.mark.parametrize(("key", "revision"), QUICK_KEYS.items())
def test_the_quick_spec_has_the_key_that_it_had_at_that_revision(monkeypatch, key, revision):
    study = key.partition("-")[0]
    monkeypatch.setattr(STUDIES[study].spec, "revision", revision)
    assert Identity.of(make_spec(study, ADDED_SINCE.get(study, {}))).key == key
