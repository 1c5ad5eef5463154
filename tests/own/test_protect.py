"""What `protect` writes passes other attacks than its own, and what cannot be protected gets no file."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from benchmarks.verdicts import crossed
from core import LeaklabError, Transform, protect
from core.cliff import protect as search
from core.data.own import large

from .people import planted_release

LIMIT, BRIEF = 0.3, {"strong_epochs": 10}
FLAGS = f"--sensitive secret --max-advantage {LIMIT} --set strong_epochs=10"


@pytest.fixture(autouse=True)
def few_candidates(monkeypatch):
    monkeypatch.setattr(search, "STRENGTHS", {"noise": (4,), "int8": (1,), "erasure": (0,), "erasure_pca": (0.75,)})


def saved(name, frame, embeddings):
    frame.to_csv(f"{name}.csv", index=False)
    np.save(f"{name}.npy", embeddings)


def auc(model, embeddings, truth):
    return cross_val_score(model, embeddings, truth, cv=2, scoring="roc_auc").mean()


def test_a_protected_file_and_later_rows_pass_other_attacks_and_keep_their_task(leaklab):
    (frame, embeddings), later = planted_release(0), planted_release(1)
    saved("now", frame, embeddings)
    saved("later", *later)
    status, out, _ = leaklab(f"protect now.csv --embeddings now.npy --target task {FLAGS} -o out.npy --report r.html")
    assert (status, "The limit is met" in out) == (0, True)
    assert leaklab("transform out.transform.safetensors --embeddings later.npy -o later-out.npy")[0] == 0
    for table, file in (("now", "out"), ("later", "later-out")):
        assert leaklab(f"audit {table}.csv --embeddings {table}.npy {FLAGS}")[0] == 1
        assert leaklab(f"audit {table}.csv --embeddings {file}.npy {FLAGS} --set seed=5")[0] == 0
    protected = np.load("out.npy")
    for model in (LogisticRegression(), HistGradientBoostingClassifier(max_iter=30)):
        assert 2 * auc(model, protected, frame.secret) - 1 < LIMIT
    assert auc(LogisticRegression(), protected, frame.task) > 0.95 * auc(LogisticRegression(), embeddings, frame.task)
    report = Path("r.html").read_text(encoding="utf-8")
    for name in ("now.csv", "now.npy", "out.npy"):
        assert hashlib.sha256(Path(name).read_bytes()).hexdigest() in report
    assert all(words in report for words in ("no legal opinion", "What was not tested", "It was met"))


def test_a_secret_that_erasure_hides_only_from_linear_attacks_is_not_passed():
    secret, embeddings = crossed(8, 0)
    frame, embeddings = pd.DataFrame({"secret": secret}), np.c_[embeddings, 3 * secret + embeddings[::-1, 0]]
    found = protect(frame, embeddings=embeddings, sensitive="secret", max_advantage=LIMIT, output="out.npy")
    assert all(each.search.advantage.low > LIMIT for each in found.candidates if each.defence == "erasure")
    assert (found.met, found.embeddings, Path("out.npy").exists()) == (False, None, False)


def test_a_secret_that_is_the_task_gets_no_file(leaklab):
    frame, embeddings = planted_release(0)
    saved("now", frame.assign(task=frame.secret), embeddings)
    status, out, _ = leaklab(f"protect now.csv --embeddings now.npy --target task {FLAGS} -o out.npy --json")
    assert (status, json.loads(out)["met"]) == (1, False)
    assert "nearest useful candidates" in out
    assert not list(Path().glob("out*"))


def test_the_noise_cannot_be_drawn_again_and_rows_keep_their_order(monkeypatch):
    monkeypatch.setattr(search, "STRENGTHS", {"erasure": (0.1,)})
    frame, embeddings = planted_release(0)
    asked = {"embeddings": embeddings, "sensitive": "secret", "max_advantage": 0.4, "reference_rows": 1000} | BRIEF
    first, second = (protect(frame, "task", **asked, target_rows=500) for _ in range(2))
    for found in (first, second):
        assert (found.embeddings - found.transform.without_noise(embeddings)).std() == pytest.approx(0.1, rel=0.05)
    assert (first.embeddings - second.embeddings).std() == pytest.approx(0.1 * 2**0.5, rel=0.05)


def test_a_limit_on_linkage_fails_a_release_in_which_people_are_found():
    frame, embeddings = planted_release(0)
    found = protect(
        frame, "task", embeddings=embeddings, sensitive="secret", max_advantage=0.4, max_linkage=0.05, **BRIEF
    )
    assert not found.met
    assert found.candidates[0].search.linkage.value == 1


@pytest.mark.parametrize("flags", ["-o now.npy", "-o ./x/../now.npy", "-o out.npy --report now.csv", "-o out.csv"])
def test_no_input_is_overwritten(leaklab, flags):
    saved("now", *planted_release(0))
    Path("x").mkdir()
    before = {path: path.read_bytes() for path in Path().glob("now*")}
    assert leaklab(f"protect now.csv --embeddings now.npy {FLAGS} {flags}")[0] == 2
    assert {path: path.read_bytes() for path in before} == before


def test_a_file_that_is_no_transform_is_refused():
    with pytest.raises(LeaklabError, match="cannot be read as a transform"):
        Transform.load("people.csv")


@pytest.mark.parametrize("name", ["e.npy", "wide.parquet", "lists.parquet"])
def test_a_file_that_is_read_in_pieces_gives_the_rows_of_one_that_is_read_whole(monkeypatch, name):
    embeddings = planted_release(0)[1]
    np.save("e.npy", embeddings)
    pd.DataFrame(embeddings).rename(columns=str).to_parquet("wide.parquet", row_group_size=700)
    pd.DataFrame({"embedding": list(embeddings)}).to_parquet("lists.parquet")
    monkeypatch.setattr(large, "MOST_MEGABYTES", 0)
    monkeypatch.setattr(large, "PIECE", 300)
    found, rows = large.open_embeddings(Path(name)), np.array([1999, 0, 300, 299, 0])
    assert isinstance(found.vectors, large.StoredVectors)
    np.testing.assert_array_equal(found.vectors[rows], embeddings[rows])
    np.testing.assert_array_equal(np.concatenate(list(found.pieces())), embeddings)
