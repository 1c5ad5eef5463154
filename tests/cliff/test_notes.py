"""The audit of free text and its protection, with a tiny encoder that needs no download."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentence_transformers import SentenceTransformer

from core import LeaklabError, Transform, audit, embed_notes, embed_queries, judge, protect
from core.cliff.engine import identifier_attack
from core.cliff.notes.schema import best
from core.data.redaction import Redactor, holds, parts_of
from core.data.texts import WORDS, public_texts, random_names
from core.reports.candidates import finding
from core.reports.report import report
from core.results import archive
from core.studies import open_store, scene_of
from core.views.ruling import sentences

COUNT = 900
METRICS = {"word_recall": WORDS, "identifier_match": "name", "phrase_auc": "phrase 1"}


def notes_table(count=COUNT):
    texts, names = public_texts("train")[:count], random_names(count, np.random.default_rng(1))
    ill = np.random.default_rng(2).random(count) < 0.3
    notes = [
        f"{name}: {text}{' diabetes' * bool(has)}" for name, text, has in zip(names, texts.texts, ill, strict=True)
    ]
    columns = {"ticket": [f"t{row}" for row in range(count)], "name": names, "note": notes, "intent": texts.labels}
    return pd.DataFrame(columns | {"ill": ill, "coin": np.random.default_rng(3).integers(2, size=count)})


@pytest.fixture(scope="module")
def table():
    return notes_table()


@pytest.fixture(scope="module")
def roles(encoder_folder):
    return {"text": "note", "encoder": encoder_folder(), "id": "ticket", "device": "cpu"}


@pytest.fixture(scope="module")
def encode(encoder_folder):
    return lambda texts, seed=0: SentenceTransformer(encoder_folder(seed)).encode(list(texts))


@pytest.fixture(scope="module")
def audited(table, roles, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAKLAB_HOME", str(tmp_path_factory.mktemp("notes")))
        secrets = {"identifiers": "name", "phrases": "Diabetes", "sensitive": ["ill", "coin"]}
        return audit(table, "intent", **secrets, **roles, redaction=[1], noise=[16])


@pytest.mark.parametrize(("metric", "secret"), METRICS.items())
def test_each_attack_finds_its_secret_and_falls_to_its_baseline_on_shuffled_vectors(audited, metric, secret):
    row = partial(audited.one, attribute=secret, defence=None)
    baseline = row(f"baseline_{metric}")
    assert best(audited, metric).value > baseline.value + 0.3
    assert row(metric, attack="control").exceeds(baseline)
    assert not row(metric, attack="shuffled").exceeds(baseline)


def test_a_column_that_the_text_tells_is_found_and_a_random_one_is_not(audited):
    leaks = {name: best(audited, "worst_advantage", attribute=name) for name in ("ill", "coin")}
    assert leaks["ill"].low > 0.8
    assert leaks["coin"].low < 0


def test_redaction_hides_what_it_takes_out_and_leaves_the_other_words(audited):
    for secret in ("name", "phrase 1"):
        assert best(audited, "worst_advantage", attribute=secret, defence="redaction").low < 0
    assert best(audited, "word_recall", defence="redaction").value >= best(audited, "word_recall").value - 0.02
    kept = [audited.one("search_retrieval", defence=each).value for each in (None, "redaction", "noise")]
    assert 1 == kept[0] > kept[1] > kept[2]


def test_the_rest_of_a_redacted_note_may_still_tell_its_phrase(table, roles):
    telling = table.assign(note=table["note"] + np.where(table["ill"], " refund refund", ""))
    found = protect(telling, phrases="diabetes", max_advantage=0.3, **roles)
    redacted = next(each for each in found.candidates if each.defence == "redaction")
    assert redacted.search.advantage.low > 0.5
    assert not found.met
    said = " ".join(finding(found))
    assert all(part in said for part in ("stopped by the attack", "within reach", "More rows would not help"))


def test_a_verdict_names_its_attacker_and_the_other_words_and_a_report_no_word_of_the_notes(audited, table):
    ruling = judge(audited, 0.3)
    assert not ruling.passed
    assert all(part in " ".join(sentences(ruling)) for part in ("has the vectors, the encoder", "other content words"))
    kept = json.dumps([audited.details, audited.provenance.model_dump()]) + report([audited]).partition("<main>")[2]
    assert not any(word in kept.casefold() for word in ("diabetes", table["name"][0].casefold(), "refund"))
    assert not audited.weights


def test_with_no_secret_named_the_limit_covers_the_words_and_records_stay_out_of_a_report(table, roles):
    result = audit(table, **roles, records=2)
    assert judge(result, 0.3).bound.row["attribute"] == WORDS
    text = archive.read(open_store().path(result.key)).details["shown"]["own_1"]["text"]
    name = text.partition(":")[0]
    assert name in "".join(scene_of(result).picture(scene_of(result).usual))
    assert (name in report([result]), name in report([result], records=True)) == (False, True)


def test_stored_vectors_are_audited_only_with_the_encoder_that_made_them(table, roles, encode):
    small = table[:300]
    stored = pd.DataFrame({"id": small["ticket"], "embedding": list(3 * encode(small["note"]))})[::-1]
    assert best(audit(small, embeddings=stored, identifiers="name", **roles), "identifier_match").value > 0.5
    for wrong in (encode(small["note"], seed=1), encode(small["note"])[:, :50], encode(small["note"][::-1])):
        with pytest.raises(LeaklabError, match="did not make these embeddings"):
            audit(small, embeddings=wrong, **roles)


def test_a_secret_at_the_end_of_a_long_note_is_found_in_its_chunks(table, roles):
    opening = " ".join(public_texts("test").texts[:20])
    result = audit(table[:240].assign(note=opening + " " + table["note"]), identifiers="name", **roles)
    assert result.details["vectors"] >= 2 * 240
    assert result.details["guesses"] > 8
    assert best(result, "worst_advantage", attribute="name").low > 0.3


def test_protect_redacts_and_writes_only_vectors_and_ids_and_its_transform_takes_later_notes(
    table, roles, encode, tmp_path
):
    queries, output = list(public_texts("test").texts[:50]), tmp_path / "notes.parquet"
    notes = table.assign(note=table["note"].mask(table.index == 5, ""))
    found = protect(notes, identifiers="name", queries=queries, max_advantage=0.3, output=output, **roles)
    assert found.chosen.defence.startswith("redaction")
    written = pd.read_parquet(output)
    assert (list(written), list(written["ticket"])) == (["ticket", "embedding"], list(table["ticket"]))
    assert written["embedding"].isna().tolist() == [row == 5 for row in range(COUNT)]
    transform = Transform.load(tmp_path / "notes.transform.safetensors")
    assert b"Okafor" not in (tmp_path / "notes.transform.safetensors").read_bytes()
    expected = transform.without_noise(encode("[NAME]:" + note.partition(":")[2] for note in table["note"][:3]))
    for vectors in (written["embedding"][:3], embed_notes(transform, table[:3])["embedding"]):
        np.testing.assert_allclose(np.stack(vectors), expected, atol=1e-5)
    np.testing.assert_allclose(embed_queries(transform, queries), transform.without_noise(encode(queries)), atol=1e-5)
    with pytest.raises(LeaklabError, match="cannot protect vectors"):
        transform(encode(table["note"][:3]))


def test_the_commands_take_odd_notes_and_a_stores_export(leaklab, table, encoder_folder, encode, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    odd = table.copy()
    odd.loc[:2, "note"] = ["", "my card " * 12_500, "我的卡丢了 καλημέρα"]
    odd.to_csv("notes.csv", index=False)
    pd.DataFrame({"id": table["ticket"], "embedding": list(encode(table["note"]))}).to_parquet("store.parquet")
    table.to_csv("plain.csv", index=False)
    common = f"--text note --encoder {encoder_folder()} --identifier name --id ticket --max-advantage 0.3"
    status, _, errors = leaklab(f"audit notes.csv {common} --phrase diabetes")
    assert (status, "Failed" in errors, "row 2" in errors) == (1, True, True)
    assert "need ids" in leaklab(f"protect notes.csv {common} -o out.npy")[2]
    assert leaklab(f"protect plain.csv {common} --embeddings store.parquet -o out.jsonl")[0] == 0
    assert list(pd.read_json("out.jsonl", lines=True)) == ["id", "embedding"]
    assert leaklab("transform out.transform.safetensors --notes notes.csv -o later.parquet")[0] == 0
    assert len(pd.read_parquet("later.parquet")) == COUNT
    assert (
        "cannot protect vectors"
        in leaklab("transform out.transform.safetensors --embeddings store.parquet -o x.npy")[2]
    )


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({"encoder": None}, "Name the model"),
        ({"text": None}, "name it with --text"),
        ({"text": "coin"}, "holds no text"),
        ({"phrases": "?!"}, "a letter or a digit"),
        ({"identifiers": "note"}, "cannot be a secret"),
        ({"erasure": [1]}, "no defence for text"),
    ],
)
def test_a_mistake_gets_a_sentence(table, roles, change, sentence):
    with pytest.raises(LeaklabError, match=sentence):
        audit(table, **roles | change)


@pytest.mark.parametrize(
    ("note", "own", "left"),
    [
        ("Dear MR. OKAFOR, hi", "Maria Okafor", "Dear MR. [NAME], hi"),
        ("Jose\u0301 Núñez wrote", "José Nunez", "[NAME] wrote"),
        ("maria.okafor@bank.test", "Maria Okafor", "[NAME]@bank.test"),
        ("card 4821-0937 and 21", "48210937", "card [NAME] and 21"),
        ("ask Liam Chen or Chen", "Maria Okafor", "ask [NAME] or Chen"),
        ("我是王小明我有糖尿病", "王小明", "我是[NAME]我有"),
        ("type type 2 diabetes 2 Diabetes, Marian", "Maria Okafor", " , Marian"[1:]),
    ],
)
def test_redaction_takes_out_every_spelling_and_nothing_else(note, own, left):
    assert Redactor.of(["type 2 diabetes", "糖尿病"], ["Liam Chen"])(note, [own]).strip() == left


@given(st.lists(st.sampled_from(["Ana", "ANA", "Li", "wu", "42", "4821", "-", " ", "é", "卡"]), max_size=12))
def test_no_part_of_an_identifier_is_left_after_redaction(pieces):
    assert not holds(Redactor.of([], [])(" ".join(pieces), ["Ana Li 4821"]), parts_of("Ana Li 4821"))


def test_the_chance_of_a_right_pick_is_that_of_drawing_lists(monkeypatch):
    monkeypatch.setattr(identifier_attack, "LIST", 4)
    rng = np.random.default_rng(0)
    scores = rng.integers(3, size=(1, 9)).astype(float)
    lists = np.hstack([np.zeros((20_000, 1), int), rng.integers(1, 9, size=(20_000, 3))])
    picked = (scores[0, lists] + rng.random(lists.shape) / 2).argmax(axis=1) == 0
    assert identifier_attack.chances(scores, np.array([0]), np.ones(9))[0] == pytest.approx(picked.mean(), abs=0.015)


def test_banking77_gives_most_of_its_words_away():
    (entry,) = open_store().find("cliff", {"dataset": "banking77"})
    result = entry.load()
    assert best(result, "word_recall").value >= 0.8
    assert result.one("baseline_word_recall", defence=None).value == pytest.approx(0.2, abs=0.03)
    for metric, secret in METRICS.items():
        row = partial(result.one, attribute=secret, defence=None)
        assert not row(metric, attack="shuffled").exceeds(row(f"baseline_{metric}"))
