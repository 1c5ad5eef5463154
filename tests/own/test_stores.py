"""What a vector store exports meets the right rows, and goes back with its ids and nothing else."""

import gzip
import io
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import LeaklabError
from core.data.own import large
from core.data.own.alignment import match
from core.data.own.embeddings import read_embeddings
from core.data.own.limits import File
from core.data.own.release import Release
from core.data.own.sheet import Reading, read_sheet
from core.data.own.writing import write_vectors
from core.data.transform import Transform

COUNT, RANDOM = 300, np.random.default_rng(0)
IDS = np.array([f"c-{row:04}" for row in range(COUNT)], object)
TABLE = pd.DataFrame({"customer": IDS, "age": RANDOM.integers(18, 80, COUNT), "secret": RANDOM.choice(2, COUNT)})
VECTORS = RANDOM.normal(size=(COUNT, 12)).astype("f4")
ORDER, OTHER_ORDER = RANDOM.permutation(COUNT), RANDOM.permutation(COUNT)
CHUNKS = RANDOM.permutation(np.arange(COUNT).repeat(RANDOM.integers(1, 4, COUNT)))  # the row of each chunk
BITS = RANDOM.integers(2, size=(COUNT, 128), dtype=np.uint8)
BYTES = np.packbits(BITS, axis=1)


@cache
def sheet_of(text, id):
    return read_sheet(File("table.csv", text.encode()), Reading(id=id))


def matched(source, table=TABLE, id=None):
    source = File("export", source.encode()) if isinstance(source, str) else source
    return match(sheet_of(table.to_csv(index=False), id), source, ["secret"])


def stored(rows=ORDER, vectors=VECTORS, **labels):
    """An export of these rows. Each label is given in the table's order."""
    return pd.DataFrame(
        {name: np.asarray(each)[rows] for name, each in labels.items()} | {"embedding": list(vectors[rows])}
    )


def check(found, expected=VECTORS, by_id=True):
    np.testing.assert_array_equal(found.embeddings.vectors[found.own], expected)
    np.testing.assert_array_equal(found.owners[found.own], np.arange(len(expected)))
    assert found.by_id == by_id


def lines(record, vectors=VECTORS):
    return "\n".join(json.dumps(record(IDS[row], vectors[row].tolist(), place)) for place, row in enumerate(ORDER))


def copied(cell, header=False, **options):
    frame = pd.DataFrame({"id": IDS[ORDER], "page": 3, "v": [cell(row) for row in ORDER]})
    return frame.to_csv(index=False, header=header, **options)


def as_text(row):
    return json.dumps(VECTORS[row].tolist(), separators=(",", ":"))


ABOUT = {"page": 3, "score": 0.25, "box": [1.5, 2.5, 3, 4], "tags": ["a"], "text": "A note, about someone"}
EXPORTS = {
    "Chroma": lambda: lines(lambda who, vector, _: {"id": who, "embedding": vector, "metadata": ABOUT}),
    "Chroma's get": lambda: json.dumps(
        {"ids": list(IDS[ORDER]), "embeddings": VECTORS[ORDER].tolist(), "uris": None, "included": ["embeddings"]}
    ),
    "Qdrant": lambda: lines(lambda who, vector, at: {"id": at, "vector": vector, "payload": ABOUT | {"user": who}}),
    "Qdrant, named": lambda: lines(lambda who, vector, _: {"id": who, "vector": {"text": vector}, "payload": None}),
    "Pinecone": lambda: lines(lambda who, vector, _: {"id": who, "values": vector, "sparse_values": None} | ABOUT),
    "Weaviate": lambda: lines(lambda who, vector, at: {"user": who, "_additional": {"id": f"u{at}", "vector": vector}}),
    "LanceDB": lambda: stored(id=IDS).assign(metadata=[ABOUT] * COUNT, _distance=VECTORS[:, 0]).to_parquet(),
    "numbers as text": lambda: lines(lambda who, vector, _: {"id": who, "vector": [*map(str, vector)], "page": 3}),
    "gzip": lambda: gzip.compress(EXPORTS["Chroma"]().encode()),
    "Windows": lambda: ("\ufeff" + EXPORTS["Chroma"]().replace("\n", "\r\n\r\n")).encode(),
    "one array": lambda: stored(id=IDS, page=ORDER / 7).to_json(orient="records", indent=2, double_precision=15),
    "pgvector": lambda: copied(as_text, header=True),
    "pgvector, no header": lambda: copied(as_text),
    "pgvector, text": lambda: copied(as_text, sep="\t"),
    "pgvector, jsonb": lambda: pd.DataFrame(
        {"v": map(as_text, ORDER), "cmetadata": [json.dumps(ABOUT | {"user": who}) for who in IDS[ORDER]]}
    ).to_csv(index=False),
    "pgvector, sparse": lambda: copied(
        lambda row: "{" + ",".join(f"{at + 1}:{each}" for at, each in enumerate(VECTORS[row].tolist())) + "}/12"
    ),
    "blobs of floats": lambda: stored(id=IDS).assign(embedding=[VECTORS[row].tobytes() for row in ORDER]).to_parquet(),
}


@pytest.mark.parametrize("store", EXPORTS)
@pytest.mark.parametrize("given", [None, "customer"])
def test_each_export_gives_each_row_its_vector(store, given):
    content = EXPORTS[store]()
    found = matched(File("export", content) if isinstance(content, bytes) else content, id=given)
    check(found)
    assert (found.sheet.ids.name, found.sheet.ids.kind) == ("customer", "ignored")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (np.arange(COUNT) * 7, np.arange(COUNT) * 7.0),
        (np.arange(COUNT) * 7.0, (np.arange(COUNT) * 7).astype(str)),
        (np.arange(COUNT), [f"{row}.0" for row in range(COUNT)]),
        ([f"{row:05}" for row in range(COUNT)], np.arange(COUNT)),
        (OTHER_ORDER, OTHER_ORDER),
        (np.arange(COUNT) + 2**62, np.arange(COUNT) + 2**62),
        ([each.upper() for each in IDS], IDS),
    ],
)
def test_ids_match_however_each_file_types_them(ours, theirs):
    table = TABLE.assign(customer=ours)
    check(matched(stored(key=theirs), table))
    check(matched(pd.DataFrame(VECTORS).assign(who=theirs).iloc[ORDER].to_csv(index=False), table))
    check(matched(stored(who=theirs).set_index("who").rename_axis(None), table))


NUMBERED = TABLE.assign(customer=np.arange(COUNT))
SOME_OTHERS = np.where(np.arange(COUNT) % 50, IDS, IDS + "x")


@pytest.mark.parametrize("given", [None, "customer"])
@pytest.mark.parametrize(
    ("source", "table", "cause"),
    [
        (stored(id=SOME_OTHERS), TABLE, "no embedding for the id in rows 2, 52, 102 and 3 more"),
        (stored(np.arange(COUNT), id=SOME_OTHERS), TABLE, "no embedding for the id"),
        (stored(ORDER[1:], id=IDS), TABLE, "no embedding for the id"),
        (stored(id=IDS), TABLE[1:], "has ids that table.csv lacks"),
        (stored(who=np.where(ORDER < 3, np.nan, np.arange(COUNT))), NUMBERED, "no embedding for the id"),
        (stored(id=IDS + "x"), TABLE, "none of the ids"),
        (stored(id=IDS, referrer=IDS[OTHER_ORDER]), TABLE, "two different ways"),
        (stored(user=np.arange(COUNT)).assign(id=range(COUNT)), NUMBERED, "two different ways"),
        (stored(user=np.arange(COUNT) + 9).assign(id=range(COUNT)), NUMBERED, "no embedding for the id"),
        (stored(age=TABLE.age), TABLE, "another order.*'age'"),
    ],
)
def test_ids_that_do_not_match_are_refused(source, table, cause, given):
    with pytest.raises(LeaklabError, match=cause) as refused:
        matched(source, table, id=given)
    assert "c-0" not in str(refused.value)


def test_a_stores_own_numbers_do_not_stand_in_for_the_users_id():
    source = stored(customer=np.arange(COUNT)).assign(id=range(COUNT))
    check(matched(source, NUMBERED))
    check(matched(source, NUMBERED, id="customer"))
    with pytest.raises(LeaklabError, match="two different ways"):
        matched(source, NUMBERED.rename(columns={"customer": "id"}), id="id")
    with pytest.raises(LeaklabError, match="none of the ids"):
        matched(stored().assign(id=range(COUNT)), id="customer")


def test_an_age_a_category_or_a_counter_is_no_id():
    in_order = np.arange(COUNT)
    found = matched(stored(in_order, age=TABLE.age, secret=TABLE.secret, id=in_order))
    check(found, by_id=False)
    assert (found.sheet.ids, list(found.embeddings.ids)) == (None, ["id"])
    assert "`secret` in plain sight" in found.notes[-1]
    check(matched(stored(in_order, id=in_order), NUMBERED), by_id=False)
    check(matched(stored(in_order, customer=in_order), NUMBERED))
    check(matched(stored(id=in_order), TABLE.drop(columns="customer")), by_id=False)


def test_a_secret_or_a_text_orders_the_rows_but_is_never_written():
    texts = [f"A note on row {row} here" for row in range(COUNT)]
    for table, source in ((TABLE.assign(secret=IDS), stored(of=IDS)), (TABLE.assign(note=texts), stored(of=texts))):
        check(found := matched(source, table.drop(columns="customer")))
        assert (found.sheet.ids, found.embeddings.ids) == (None, None)


@pytest.mark.parametrize("ids", [IDS, np.arange(COUNT) * 3])
@pytest.mark.parametrize("wide", [False, True])
def test_each_chunk_gets_its_owner(ids, wide):
    chunks = np.random.default_rng(1).normal(size=(len(CHUNKS), 12)).astype("f4")
    source = pd.DataFrame(chunks) if wide else pd.DataFrame({"embedding": list(chunks)})
    found = matched(source.assign(who=ids[CHUNKS]), TABLE.assign(customer=ids))
    check(found, chunks[np.unique(CHUNKS, return_index=True)[1]])
    np.testing.assert_array_equal(found.owners, CHUNKS)


def test_rows_of_one_person_are_paired_by_another_id_or_must_agree():
    person = np.arange(COUNT) // 2
    visits = TABLE.assign(customer=IDS[person], visit=IDS + "v")
    found = matched(stored(customer=IDS[person], id=IDS + "v"), visits, id="customer")
    check(found)
    assert (found.sheet.ids.name, list(found.embeddings.ids)) == ("customer", ["id", "customer"])
    with pytest.raises(LeaklabError, match="one person's rows differ in 'secret'"):
        matched(stored(customer=IDS[person]), visits, id="customer")
    check(matched(stored(np.arange(COUNT), customer=IDS[person]), visits, id="customer"), by_id=False)
    found = matched(stored(customer=IDS[person]), visits.drop(columns="visit").assign(secret=person % 2))
    assert found.by_id
    assert sorted(found.own) == list(range(COUNT))
    np.testing.assert_array_equal(person[found.owners], person[ORDER])


@pytest.mark.parametrize("null", [None, [], [float("nan")] * 12, [0] * 12, [None] * 12])
@pytest.mark.parametrize("form", ["frame", "lines", "csv", "parquet"])
def test_null_and_zero_vectors_are_left_out_and_counted(null, form):
    cells = [VECTORS[row].tolist() if row % 10 else null for row in range(COUNT)]
    frame = pd.DataFrame({"id": IDS, "embedding": cells})
    texts = frame.assign(embedding=["\\N" if cell is None else json.dumps(cell) for cell in cells])
    found = matched(
        {
            "frame": frame,
            "lines": "\n".join(map(json.dumps, frame.to_dict("records"))),
            "csv": texts.to_csv(index=False, header=False),
            "parquet": File("export", frame.to_parquet()),
        }[form]
    )
    usable = np.arange(COUNT) % 10 > 0
    np.testing.assert_array_equal([found.own, found.owners], [np.where(usable, np.arange(COUNT), -1)] * 2)
    np.testing.assert_array_equal(found.embeddings.vectors, VECTORS * usable[:, None])
    assert "30 of 300 vectors" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (VECTORS * 0, "zeros in 300 of its 300"),
        (VECTORS * (np.arange(COUNT) < 100)[:, None], "zeros in 200 of its 300"),
        (VECTORS[[0] * COUNT], "the same vector in every row"),
        (lines(lambda who, _, at: {"id": who, "embedding": None, "score": at / 7}), "holds no vectors"),
        (lines(lambda who, _, at: {"id": who, "embedding": "AAAB", "score": at / 7}), "numbers only"),
        (lines(lambda who, vector, at: {"id": who, "embedding": vector[: 11 + at % 2]}), "equally many"),
        (lines(lambda who, vector, _: {"id": who, "vector": {"a": vector, "b": vector}}), "2 columns of vectors"),
        (EXPORTS["Chroma"]()[:-9], "not whole JSON, from line 300"),
    ],
    ids=range(8),
)
def test_a_failed_encoder_or_export_is_refused(source, cause):
    with pytest.raises(LeaklabError, match=cause):
        matched(source)


@pytest.mark.parametrize(
    "vectors", [np.eye(3, 6)[ORDER % 3], BITS[:, :6], VECTORS.clip(0), VECTORS[:, :1], VECTORS[[0] * COUNT]]
)
def test_zeros_stay_where_zero_is_an_ordinary_value(vectors):
    telling = vectors * (np.arange(COUNT) % 4 == 0)[:, None]
    check(matched(telling), telling, by_id=False)


def test_whole_numbers_among_columns_are_audited_unless_they_are_ids():
    rounded = (VECTORS * 60).round()
    check(matched(pd.DataFrame(rounded).assign(id=IDS)), rounded)
    features = pd.DataFrame(VECTORS, columns=list("abcdefghijkl")).assign(pay=ORDER // 2 * 100, ill=TABLE.secret)
    check(matched(features.assign(id=IDS)), features.to_numpy("f4"))


def test_equal_vectors_and_no_others_share_a_fingerprint():
    signs = 1 - 2.0 * BITS[ORDER // 3]
    signs[:, 0] = np.where(np.arange(COUNT) % 2, 0.0, -0.0)
    np.testing.assert_array_equal(pd.factorize(matched(signs).fingerprints)[0], pd.factorize(ORDER // 3)[0])


PACKED = {
    "bytes": lambda: (File("export", stored(id=IDS).assign(embedding=[*map(bytes, BYTES[ORDER])]).to_parquet()), BYTES),
    "bit strings": lambda: (copied(lambda row: "".join(map(str, BITS[row]))), BITS),
    "bit strings under a header": lambda: (copied(lambda row: "".join(map(str, BITS[row, :16])), True), BITS[:, :16]),
    "bytea": lambda: (copied(lambda row: "\\x" + BYTES[row].tobytes().hex()), BYTES),
    "words in JSON": lambda: (lines(lambda who, words, _: {"id": who, "vector": words}, BYTES.view("<u8")), BYTES),
    "signed words": lambda: (stored(vectors=BYTES.view("<i8"), id=IDS), BYTES),
    "columns of words": lambda: (pd.DataFrame(BYTES.view("<u8")).assign(id=IDS).iloc[ORDER], BYTES),
    "words of 16 bits": lambda: (stored(vectors=BYTES.view("<u2"), id=IDS), BYTES),
    "signed bytes": lambda: (stored(vectors=BYTES.view("i1"), id=IDS), BYTES.view("i1")),
}


@pytest.mark.parametrize("form", PACKED)
def test_packed_bits_lose_nothing(form):
    source, expected = PACKED[form]()
    check(matched(source), expected)


def test_a_large_export_is_matched_in_pieces(monkeypatch):
    about = [{"user": who, "text": "word " * 50} for who in IDS[CHUNKS]]
    frame = stored(CHUNKS).assign(metadata=about, score=0.5, id=np.arange(len(CHUNKS)))
    frame["embedding"] = frame.embedding.where(frame.index >= 70, None)
    frame.to_parquet("export.parquet")
    whole = matched(Path("export.parquet"))
    monkeypatch.setattr(large, "MOST_MEGABYTES", 0)
    monkeypatch.setattr(large, "PIECE", 64)
    found = matched(Path("export.parquet"))
    assert isinstance(found.embeddings.vectors, large.StoredVectors)
    np.testing.assert_array_equal([found.owners, whole.owners], [np.where(frame.index >= 70, CHUNKS, -1)] * 2)
    np.testing.assert_array_equal(found.fingerprints[70:], whole.fingerprints[70:])
    np.testing.assert_array_equal(found.embeddings.vectors[CHUNKS], whole.embeddings.vectors[CHUNKS])
    np.testing.assert_array_equal(np.concatenate(list(found.embeddings.pieces())), whole.embeddings.vectors)
    pd.testing.assert_frame_equal(found.embeddings.ids, whole.embeddings.ids, check_dtype=False)


def written(given, suffix):
    write_vectors(file := io.BytesIO(), suffix, given, np.array_split(given.vectors + 1, 3))
    return file.getvalue()


def as_frame(content, suffix):
    if suffix == ".parquet":
        return pd.read_parquet(io.BytesIO(content))
    return pd.DataFrame(map(json.loads, content.splitlines()))


@pytest.mark.parametrize("suffix", [".npy", ".parquet", ".jsonl"])
def test_a_release_has_the_ids_the_nulls_and_no_other_metadata(suffix):
    about = [{"customer": who, "phone": row, "note": "private"} for row, who in enumerate(IDS[CHUNKS])]
    frame = stored(CHUNKS, secret=TABLE.secret).assign(id=np.arange(len(CHUNKS)) + 2**60, metadata=about)
    null = frame.index % 9 == 0
    content = written(matched(frame.assign(embedding=frame.embedding.mask(null, None))).embeddings, suffix)
    again = read_embeddings(File("release", content))
    np.testing.assert_array_equal(again.vectors, np.where(null[:, None], 0, VECTORS[CHUNKS] + 1))
    if suffix == ".npy":
        assert np.isnan(np.load(io.BytesIO(content))[null]).all()
    else:
        found = as_frame(content, suffix)
        assert found.drop(columns="embedding").to_dict("list") == {"id": list(frame.id), "customer": list(IDS[CHUNKS])}
        np.testing.assert_array_equal(found.embedding.isna(), null)


@pytest.mark.parametrize("suffix", [".parquet", ".jsonl"])
def test_ids_are_written_as_they_were_given_or_else_come_from_the_table(suffix):
    padded = [f"{row:05}" for row in range(COUNT)]
    table, source = TABLE.assign(customer=padded), pd.DataFrame(VECTORS).assign(customer=padded).to_csv(index=False)
    for given in (source, VECTORS):
        assert (
            list(as_frame(written(matched(given, table, id="customer").embeddings, suffix), suffix).customer) == padded
        )


def test_later_rows_are_written_with_the_id_that_the_release_had(leaklab):
    frame = stored(CHUNKS, who=IDS, note=IDS + "!")
    frame.to_parquet("today.parquet")
    given, transform = matched(frame).embeddings, Transform(centre=-1.0, takes=12)
    Release.claim(Path("out.jsonl"), None, inputs=[]).write(given, given.pieces(), transform, str)
    line = "transform out.transform.safetensors --embeddings today.parquet -o later.parquet"
    assert leaklab(f"{line} --id whom")[0] == 2
    assert leaklab(line)[0] == 0
    later = pd.read_parquet("later.parquet")
    assert (list(later), list(later.who)) == (["who", "embedding"], list(frame.who))
    np.testing.assert_array_equal(np.stack(later.embedding), VECTORS[CHUNKS] + 1)


@pytest.mark.parametrize(
    "values", [("ill", "well"), ("Heart disease", "None at all", "flu"), ("a;b", "c", None), (0, 1)]
)
def test_a_table_may_hold_only_the_secret(values):
    secrets = [values[row % len(values)] for row in range(COUNT)]
    for content in (
        text := pd.Series(secrets, name="secret").to_csv(index=False),
        text.replace('""\n', "\n", 50) + "\n",
    ):
        sheet = read_sheet(File("table.csv", content.encode()), Reading())
        check(match(sheet, VECTORS, ["secret"]), by_id=False)
        assert [sheet.fields[0].raw.cells.text(row) for row in range(COUNT)] == [
            "" if each is None else str(each) for each in secrets
        ]
