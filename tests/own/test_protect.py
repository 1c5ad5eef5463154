"""What `protect` writes passes other attacks than its own, and what cannot be protected gets no file."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from benchmarks.verdicts import crossed
from core import LeaklabError, Transform, protect
from core.base import stats
from core.base.passing import Goal
from core.cliff.verdict import leak, verdict
from core.data.own import large
from core.data.own.limits import read_file
from core.runs.tasks import Status
from core.studies import open_store
from core.workflows import search
from core.workflows.protect_job import ProtectJob

from . import cases
from .people import planted_release, prepared

LIMIT, BRIEF = 0.3, {"strong_epochs": 10}
FLAGS = f"--sensitive secret --max-advantage {LIMIT} --set strong_epochs=10"


@pytest.fixture(autouse=True)
def few_candidates(monkeypatch):
    monkeypatch.setattr(
        "core.workflows.rows.STRENGTHS", {"noise": (4,), "int8": (1,), "erasure": (0,), "erasure_pca": (0.75,)}
    )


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
    words = report.partition("<body>")[2]
    assert (len(re.findall(r"advantage on secret.*? is \S+ \(", words)), "leaks" in words.lower()) == (1, False)
    assert f"{protected.shape[1]} numbers each" in words
    by_hash = {
        entry.provenance.origin.embeddings_sha256: entry.load()
        for entry in open_store().find(where={"seed": 0})
        if entry.spec.is_own
    }
    before, after = (by_hash[hashlib.sha256(Path(name).read_bytes()).hexdigest()] for name in ("now.npy", "out.npy"))
    assert (verdict(leak(before)), leak(after).high <= LIMIT) == ("leaks", True)
    assert after.provenance.origin.arguments["embeddings"] == "out.npy"


def readable(embeddings, fact):
    """The highest advantage of some independent probes, taken either way round."""
    seen = [embeddings, np.linalg.norm(embeddings, axis=1, keepdims=True)]
    return max(
        abs(2 * auc(model, each, fact) - 1) for model in (LogisticRegression(), GaussianNB(), SVC()) for each in seen
    )


@pytest.mark.parametrize("case", [cases.length, cases.spread, cases.extremes])
def test_a_leak_in_an_unusual_form_is_never_written(case):
    table, embeddings = case(np.random.default_rng(0))
    found = protect(table, "y", embeddings=embeddings, sensitive="secret", max_advantage=LIMIT, **BRIEF)
    fact = table.secret > table.secret.quantile(0.97) if case is cases.extremes else table.secret == "ill"
    assert readable(embeddings, fact) > LIMIT
    assert not found.met or readable(found.embeddings, fact) < LIMIT


def test_every_chunk_is_written_with_its_id_and_their_mean_stays_under_the_limit():
    table, given = cases.chunks(np.random.default_rng(0))
    given.to_parquet("chunks.parquet")
    asked = {"sensitive": "secret", "max_advantage": LIMIT, "output": "out.parquet"} | BRIEF
    assert protect(table, "y", embeddings="chunks.parquet", **asked).met
    written = pd.read_parquet("out.parquet")
    assert written.customer.tolist() == given.customer.tolist()
    means = pd.DataFrame(np.stack(written.embedding)).groupby(written.customer).mean().loc[table.customer]
    assert readable(means.to_numpy(), table.secret) < LIMIT


def test_rows_that_may_not_correspond_get_no_file_and_no_search():
    frame, embeddings = planted_release(0)
    found = protect(
        frame, "task", embeddings=embeddings[::-1], sensitive="secret", max_advantage=1, output="out.npy", **BRIEF
    )
    assert (found.met, found.candidates, Path("out.npy").exists()) == (False, [], False)


def test_the_rows_that_erasure_was_fitted_to_are_attacked_too(monkeypatch):
    """In wide embeddings those rows give their secrets away backwards, though the others hold none."""
    monkeypatch.setattr("core.workflows.rows.STRENGTHS", {"erasure": (0,)})
    monkeypatch.setattr(search, "_worth_confirming", lambda *_: [1])
    frame, embeddings = planted_release(0, 1600, 400)
    frame = cases.with_ids(frame).assign(secret=np.random.default_rng(1).permutation(frame.secret))
    found = protect(
        frame, "task", embeddings=cases.stored(frame, embeddings), sensitive="secret", max_advantage=LIMIT, **BRIEF
    )
    worst = found.candidates[1].confirmation.advantage
    assert (found.met, worst["attack"], worst.low > 0) == (False, "fitted", True)


def test_an_upper_bound_allows_for_every_try():
    random = np.random.default_rng(0)
    errors = stats.ranking_errors(random.normal(size=1000), np.arange(1000) % 2 == 0)
    chance = stats.Errors(0.5, np.inf, np.zeros(1000))
    once, four = (stats.share_removed("advantage", errors, [chance], 1, tries) for tries in (1, 4))
    assert (four.high - four.value) / (once.high - once.value) == pytest.approx(2.498 / 1.96, rel=0.01)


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
    assert int(re.search(r"within reach is about (\d+)%", out)[1]) > 100 * LIMIT
    assert all(part in out for part in ("stopped by the attack", "task's AUC from", "More rows would not help"))
    assert not list(Path().glob("out*"))


def test_the_noise_cannot_be_drawn_again_and_rows_keep_their_order(monkeypatch):
    monkeypatch.setattr("core.workflows.rows.STRENGTHS", {"erasure": (0.1,)})
    frame, embeddings = planted_release(0)
    asked = {"embeddings": embeddings, "sensitive": "secret", "max_advantage": 0.75, "reference_rows": 1000} | BRIEF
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


def test_the_pages_job_searches_once_and_keeps_no_copy_of_what_it_was_given(monkeypatch):
    saved("now", *planted_release(0))
    origin = prepared("now.csv", target="task", sensitive=["secret"], embeddings=Path("now.npy")).data.origin
    given, launched = [read_file(Path(name)) for name in ("now.csv", "now.npy")], []

    def in_this_process(job, _module):
        launched.append(job)
        job.publish(Status("done", 1, key=job.work(lambda *_: None)))

    monkeypatch.setattr(ProtectJob, "_spawn", in_this_process)
    for _ in range(2):
        ProtectJob.of(origin, Goal(0.4)).start(*given, origin, Goal(0.4))
    (job,) = ProtectJob.listed()
    assert (launched, job.outcome["met"], list(job.folder.rglob("now.*"))) == ([job], True, [])
    assert np.load(job.folder / "protected.npy").shape[0] == 2000
    job.remove()
    assert not job.folder.exists()


def test_given_the_encoder_the_attacker_has_it_and_the_transform_and_another_is_refused():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"task": rng.integers(2, size=3000), "secret": rng.integers(2, size=3000)})
    table = table.assign(useful=3 * table.task + rng.normal(size=3000), spare=rng.normal(size=3000))

    def encoder(rows):
        return rows[["secret", "useful", "spare"]].astype(float).fillna(0).to_numpy()

    given = {"embeddings": encoder(table), "sensitive": "secret", "max_advantage": LIMIT} | BRIEF
    found = protect(table, "task", encoder=encoder, **given)
    assert "With the encoder and the transform, it makes up" in found.ruling.context[0]
    assert auc(SVC(), found.embeddings, table.secret) < 0.5 + LIMIT / 2
    with pytest.raises(LeaklabError, match="does not give these embeddings"):
        protect(table, "task", encoder=lambda rows: encoder(rows)[:, ::-1], **given)
