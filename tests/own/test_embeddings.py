"""Each row meets its own embedding, whatever holds it, and an encoder meets the user's own values."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pytest
import scipy.sparse
import torch

from core import LeaklabError, audit, load
from core.data.own.alignment import match
from core.data.own.sheet import Reading, read_sheet
from core.runs.functions import Returns

from .people import BRIEF, holding, notes_of, people, prepared

PEOPLE = people().set_axis(pd.Index(np.arange(400) + 1000, name="pid"))
VECTORS = torch.tensor(holding(PEOPLE.diagnosis)).bfloat16().float().numpy()  # Every type of float holds these.
FRAME = pd.DataFrame(VECTORS, PEOPLE.index).rename(columns=str)
SHUFFLED = FRAME.sample(frac=1, random_state=0)
PLAIN = FRAME.reset_index(drop=True)
SHEET = read_sheet(PEOPLE.reset_index(drop=True), Reading())


def met(embeddings, table=PEOPLE, expected=VECTORS, **reading):
    """Check that each row got its embedding, and return the notes."""
    job = prepared(table, embeddings=embeddings, reading=reading)
    np.testing.assert_allclose(job.data.content.embeddings, expected, atol=1e-6)
    return notes_of(job)


def written(write):
    write("vectors.dat")
    return Path("vectors.dat")


CONTAINERS = {
    "bfloat16": lambda: torch.tensor(VECTORS, requires_grad=True).bfloat16(),
    "float64, big-endian": lambda: VECTORS.astype(">f8"),
    "a leading axis": lambda: torch.tensor(VECTORS)[None],
    "an axis after the rows": lambda: VECTORS[:, None],
    "a list of tensors": lambda: list(torch.tensor(VECTORS).bfloat16()),
    "a list of lists": VECTORS.tolist,
    "a column of vectors": lambda: pd.Series(list(VECTORS)),
    "a column of batches of one": lambda: pd.DataFrame({"text": "a", "vector": list(torch.tensor(VECTORS)[:, None])}),
    "a sparse matrix": lambda: scipy.sparse.csr_matrix(VECTORS),
    "an Arrow table": lambda: pyarrow.table({"vector": VECTORS.tolist()}),
    "CSV": lambda: written(lambda path: PLAIN.to_csv(path, index=False)),
    "CSV with an index": lambda: written(PLAIN.to_csv),
    "CSV with names and ids": lambda: written(FRAME.add_prefix("dim_").to_csv),
    "CSV as R writes it": lambda: written(lambda path: PLAIN.add_prefix("V").to_csv(path, index_label=False)),
    "CSV with no header": lambda: written(lambda path: PLAIN.to_csv(path, index=False, header=False)),
    "CSV with decimal commas": lambda: written(lambda path: PLAIN.to_csv(path, sep=";", decimal=",", index=False)),
    "CSV of lists": lambda: written(lambda path: pd.DataFrame({"v": VECTORS.tolist()}).to_csv(path, index=False)),
    "CSV of arrays": lambda: written(pd.DataFrame({"v": list(VECTORS)}).to_csv),
    "numpy.savetxt": lambda: written(lambda path: np.savetxt(path, VECTORS)),
    "gzip": lambda: written(lambda path: Path(path).write_bytes(gzip.compress(PLAIN.to_csv().encode("utf-8-sig")))),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_each_container_holds_the_same_embeddings(container):
    found = match(SHEET, CONTAINERS[container]())
    np.testing.assert_allclose(found.embeddings.vectors[found.own], VECTORS, atol=1e-6)


def test_a_header_does_not_stand_in_for_a_missing_row():
    with pytest.raises(LeaklabError, match="399 rows, but the table has 400"):
        met(written(lambda path: PLAIN[1:].to_csv(path, index=False)))


def test_one_index_in_two_orders_is_aligned_and_the_leak_is_found(leaklab):
    PEOPLE.to_parquet("shuffled.parquet")
    SHUFFLED.to_parquet("vectors.parquet")
    line = "audit shuffled.parquet --target left --sensitive diagnosis --embeddings vectors.parquet --max-advantage 0.2"
    status, _, error = leaklab(f"{line} --set strong_epochs=2")
    assert (status, "by 'pid'" in error) == (1, True)


def test_an_index_may_be_text_or_several_levels_or_a_column_of_a_text_file():
    def labelled(frame, label):
        return frame.set_axis(pd.Index([label(pid) for pid in frame.index]))

    for label in ("P{}".format, lambda pid: divmod(pid, 7), lambda pid: pid - 1000):
        assert "by the index" in met(labelled(SHUFFLED, label), labelled(PEOPLE, label))
    PEOPLE.to_csv("indexed.csv")
    assert "by `pid`" in met(SHUFFLED, "indexed.csv")


def test_a_default_index_means_position_even_beside_a_shuffled_table():
    table = PEOPLE.set_axis(np.random.default_rng(0).permutation(400))
    met(PLAIN, table)


def test_other_labels_are_refused_unless_the_table_has_none():
    met(PLAIN.set_axis(PLAIN.index[::-1]), "people.csv")
    with pytest.raises(LeaklabError, match="no embedding for the id in row 1 "):
        met(FRAME.set_axis(FRAME.index + 1))


def test_an_id_in_both_aligns_whatever_its_type_in_each():
    PEOPLE.to_csv("indexed.csv")
    for embeddings in (SHUFFLED, SHUFFLED.reset_index().astype({"pid": str}), written(SHUFFLED.to_csv)):
        assert "matched to the rows by `pid`" in met(embeddings, "indexed.csv", id="PID")


def test_an_id_may_repeat_where_that_leaves_no_doubt():
    table, ids = PEOPLE.assign(person=np.arange(400) % 40), np.arange(400) % 40
    met(PLAIN.assign(person=ids), table, id="person")
    met(VECTORS, table, id="person")
    met(PLAIN[:40].assign(person=range(40))[::-1], table, VECTORS[ids], id="person")
    with pytest.raises(LeaklabError, match="repeats ids"):
        met(PLAIN.assign(person=ids[::-1]), table, id="person")


def test_ids_that_differ_are_refused_without_naming_one():
    with pytest.raises(LeaklabError, match=r"no embedding for the id in row 3 of") as refused:
        met(SHUFFLED.rename(index={1002: 77}), id="pid")
    assert "1002" not in str(refused.value)
    with pytest.raises(LeaklabError, match="has ids that The DataFrame lacks"):
        met(SHUFFLED, PEOPLE[1:], id="pid")


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("row_id", np.arange(400)),
        ("Unnamed: 0", np.arange(400.0)),
        ("customer", np.arange(400) ** 2),
        ("patient_id", np.arange(400) // 10),
        ("who", [f"P{row}" for row in range(400)]),
    ],
)
def test_an_id_is_no_dimension_and_is_named(name, ids):
    assert f"as no dimension: `{name}`" in met(written(PLAIN.assign(**{name: ids}).to_parquet), "people.csv")


def test_noise_beside_an_id_gives_nothing_away_in_a_sorted_table():
    PEOPLE.sort_values("diagnosis").to_csv("sorted.csv", index=False)
    PLAIN.iloc[:, 3:].assign(row_id=range(400)).to_parquet("vectors.parquet")
    assert "`row_id`" in met(Path("vectors.parquet"), "sorted.csv", VECTORS[:, 3:])
    result = audit("sorted.csv", "left", sensitive="diagnosis", embeddings="vectors.parquet", strong_epochs=2)
    assert result.table.query("metric == 'advantage' and seed.isna()").low.max() <= 0


def test_whole_numbers_are_dimensions_and_a_word_among_numbers_is_refused():
    quantised = (VECTORS * 20).astype(np.int8)
    assert "no dimension" not in met(pd.DataFrame(quantised), "people.csv", quantised)
    damaged = PLAIN.astype(object).mask((PLAIN.index == 5)[:, None] & (PLAIN.columns == "2"), "oops")
    with pytest.raises(LeaklabError, match="numbers only, unlike row 6 of '2'"):
        met(written(lambda path: damaged.to_csv(path, index=False)))


OWN = PEOPLE.reset_index(drop=True).assign(
    postcode=np.random.default_rng(0).choice(["01002", "1002", "NA", "na "], 400),
    address=[f"{row * 37 % 9973:05}" for row in range(400)],
    account=np.arange(400) % 3 + 2**60,
    waited=lambda frame: pd.to_timedelta(frame.age, "h"),
    joined=lambda frame: frame.joined.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    grade=pd.Categorical(np.arange(400) % 70, range(99, -1, -1), ordered=True),
    smokes=np.arange(400) % 3 > 0,
    age=lambda frame: frame.age.astype("int8"),
)


def asked(source, **question):
    frames = []
    table = prepared(source, embeddings=lambda rows: frames.append(rows) or np.ones(len(rows)), **question).data.content
    return table, frames


@pytest.mark.parametrize("frame", [OWN, OWN.rename(columns={"age": 0, "city": 1})], ids=["words", "integers"])
def test_an_encoder_gets_the_users_own_rows(frame):
    pd.testing.assert_frame_equal(asked(frame)[1][0], frame.drop(columns="left"), check_column_type=False)


def test_a_made_up_row_has_the_users_types_and_a_masked_cell_is_missing():
    table, frames = asked(OWN)
    table.encoder(np.random.default_rng(0).permuted(table.values, axis=0))
    table.encoder(np.full_like(table.values[:2], np.nan))
    _, made_up, masked = frames
    assert made_up.dtypes.to_dict() == OWN.drop(columns="left").dtypes.to_dict()
    assert all(made_up[name].isin(OWN[name]).all() for name in made_up)
    assert masked.isna().all(axis=None)


def test_an_encoder_gets_a_text_files_numbers_as_numbers():
    OWN.assign(flag=np.arange(400) % 2).to_csv("own.csv", index=False)
    rows = asked("own.csv", reading={"kinds": {"postcode": "categorical"}, "missing": [""]})[1][0]
    assert (rows.flag.tolist()[:2], set(rows.postcode)) == ([0, 1], {"01002", "1002", "NA", "na"})
    assert rows.balance.isna().sum() == OWN.balance.isna().sum()


def test_an_encoder_that_sorts_its_answer_is_sorted_back():
    met(lambda rows: rows[["age"]].sort_values("age"), expected=PEOPLE[["age"]])


def test_an_encoder_that_changes_only_for_made_up_rows_gives_a_new_run(home):
    calls = []

    def encoder(rows, shift):
        calls.append(len(rows))
        made_up = ~rows.salary.isin(PEOPLE.salary).to_numpy()
        return np.column_stack([rows.age + shift * made_up, rows.diagnosis == "Asthma"])

    def audited(shift, progress=None):
        calls.clear()
        brief = BRIEF | {"progress": progress}
        return audit(PEOPLE, "left", sensitive="diagnosis", embeddings=lambda rows: encoder(rows, shift), **brief)

    def keeps_nothing(done, message):
        assert not (home / "checkpoints").exists()

    first, other, again = audited(0, keeps_nothing), audited(9), audited(0)
    assert len(calls) > 1
    assert first.spec == other.spec
    assert first.key == again.key != other.key
    assert (load(first.key).rows, load(other.key).rows) == (first.rows, other.rows)


def test_what_a_function_returns_is_hashed_by_its_numbers():
    def digest(value):
        returns = Returns()
        assert returns.watch(lambda: value)() is value
        return returns.digest

    network, twin = torch.nn.Linear(2, 2).bfloat16(), torch.nn.Linear(2, 2).bfloat16()
    assert digest(network) != digest(twin)
    twin.load_state_dict(network.state_dict())
    assert digest(network) == digest(twin)
    assert digest([[1], 2, None]) != digest([[1, 2], None])
    with pytest.raises(TypeError):
        digest(object())
