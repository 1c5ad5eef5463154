"""Random tables come back as they were written, and no input ends in a traceback."""

import datetime
import io
import json
import os
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import LeaklabError
from core.data.own.alignment import match
from core.data.own.embeddings import read_embeddings
from core.data.own.kinds import KINDS
from core.data.own.limits import File
from core.data.own.pictures import open_image_folder
from core.data.own.sheet import Reading, read_sheet
from core.data.own.spellings import NOT_A_NUMBER
from core.data.own.writing import write_vectors
from core.data.photos import read_photo

from .people import people, saved, waves, zipped

pytestmark = pytest.mark.filterwarnings("ignore")  # Libraries warn of the damage that is done here.
many = settings(max_examples=int(os.environ.get("LEAKLAB_EXAMPLES", 12)))  # Raise it for a longer search.
WORDS = st.text("abcdefgxyzéß日,;\"' ", min_size=1, max_size=8).map(lambda word: f"w{word}w".replace(" ", "_"))
WRITTEN = {  # A file without types holds these.
    "Int64": st.integers(-(10**14), 10**14),
    "float64": st.floats(-1e30, 1e30).map(lambda number: float(f"{number:.14g}")),
    "datetime64[s]": st.datetimes(datetime.datetime(1901, 1, 1)).map(lambda moment: moment.replace(microsecond=0)),
    "string": WORDS,
    "boolean": st.booleans(),
}
TYPED = WRITTEN | {
    "Int64": st.integers(-(2**63) + 1, 2**63 - 1),
    "float64": st.floats(allow_nan=False, allow_infinity=False),
    "string": st.text(max_size=6) | st.sampled_from(["007", "1,5", "1/2/03", *sorted(NOT_A_NUMBER)]),
    "category": st.sampled_from(["1", "01", "NA", "a", "A"]),
    "timedelta64[s]": st.integers(-(10**9), 10**9).map(lambda seconds: datetime.timedelta(seconds=seconds)),
}


@st.composite
def tables(draw, cells):
    """The first two columns are full, so that no row looks like a note."""
    rows = draw(st.integers(3, 12))
    columns = {"row": range(rows), "again": range(rows)}
    for place, kind in enumerate(draw(st.lists(st.sampled_from(list(cells)), min_size=1, max_size=4))):
        values = draw(st.lists(cells[kind] | st.none(), min_size=rows, max_size=rows))
        columns[f"column {place}"] = pd.Series(values, dtype=kind)
    return pd.DataFrame(columns)


def saved_as(frame, form, **options):
    content = io.BytesIO()
    getattr(frame, f"to_{form}")(content, **{"index": False} | options)
    return File("table", content.getvalue())


def assert_holds(field, column):
    present = column.notna().to_numpy()
    values, cells = field.values[present], column[present]
    assert (np.isnan(field.values) == ~present).all()
    if column.dtype.kind in "mM":
        seconds = cells.to_numpy().astype("int64")
        np.testing.assert_allclose(values * (86_400 if column.dtype.kind == "M" else 1), seconds, rtol=0, atol=0.01)
    elif not field.categories:
        assert values.tolist() == cells.tolist()
    elif field.counted:
        assert [float(field.categories[int(code)]) for code in values] == pytest.approx(cells.tolist(), rel=1e-14)
    else:
        assert [field.categories[int(code)] for code in values] == list(map(str, cells))


@many
@given(frame=tables(WRITTEN), separator=st.sampled_from(",;\t|"))
def test_a_table_comes_back_from_csv_and_excel_or_is_refused_by_name(frame, separator):
    for file in (saved_as(frame, "csv", sep=separator), saved_as(frame, "excel")):
        sheet = read_sheet(file, Reading())
        for name, column in frame.iloc[:, 2:].items():
            if doubt := sheet.field(name).doubt:
                assert (name in str(doubt), column.dtype, separator != ",") == (True, float, True)
            else:
                assert_holds(sheet.field(name), column)


@many
@given(frame=tables(TYPED))
def test_a_table_comes_back_from_parquet_and_from_a_frame(frame):
    for source in (frame, saved_as(frame, "parquet")):
        sheet = read_sheet(source, Reading())
        for name, column in frame.iloc[:, 2:].items():
            assert_holds(sheet.field(name), column)


ANY = st.one_of(
    *TYPED.values(),
    st.floats(),
    st.integers(),
    st.binary(max_size=3),
    st.decimals(allow_nan=False),
    st.complex_numbers(),
    st.dates(),
    st.times(),
    st.timedeltas(),
    st.lists(st.floats(), max_size=2),
    st.sampled_from([None, pd.NA, pd.NaT, {}, (1,), "\ud800", pd.Period("2020-01"), pd.Interval(0, 1), "[1, 2]"]),
)
ONE_TYPE = st.lists(ANY, min_size=3, max_size=30).map(lambda cells: [c for c in cells if type(c) is type(cells[0])] * 3)
READINGS = st.builds(
    Reading,
    kinds=st.dictionaries(st.just("a"), st.sampled_from(KINDS)),
    missing=st.none() | st.lists(st.sampled_from(["", "0", "NA"])),
    id=st.sampled_from([None, "a"]),
)


@many
@given(
    cells=ONE_TYPE | st.lists(ANY, max_size=4), reading=READINGS, dtype=st.sampled_from(["object", "category", "arrow"])
)
def test_any_frame_is_a_table_and_embeddings_or_gets_a_sentence(cells, reading, dtype):
    column = pd.Series(cells, dtype=object)
    with suppress(Exception):  # Not every list of cells can have every type.
        column = pd.arrays.ArrowExtensionArray(pyarrow.array(cells)) if dtype == "arrow" else column.astype(dtype)
    frame = pd.DataFrame({"a": column, "b": range(len(cells))})
    with suppress(LeaklabError):
        assert read_sheet(frame, reading, None).rows == len(cells)
    with suppress(LeaklabError):
        assert len(match(read_sheet(frame, reading), frame).own) == len(cells)


@many
@given(rows=st.lists(st.text(',;"\n\r -+1.0/e%(٣NAa[]', max_size=12), max_size=6), reading=READINGS)
def test_any_text_is_a_table_and_embeddings_or_gets_a_sentence(rows, reading):
    file = File("table", "\n".join(["a,b", *rows]).encode())
    with suppress(LeaklabError):
        assert read_sheet(file, reading).rows
    with suppress(LeaklabError):
        assert read_embeddings(file, reading.id).vectors.ndim == 2


KEYS = st.sampled_from(["id", "ids", "vector", "metadata", "a"])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["", "a", "01010101", "[1,2]", "{0:1}/2", '{"id":1}']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@many
@given(records=st.lists(JSON | st.dictionaries(KEYS, JSON, min_size=1), min_size=1, max_size=3))
def test_any_json_is_embeddings_that_can_be_written_or_gets_a_sentence(records):
    with suppress(LeaklabError):
        found = read_embeddings(File("export", "\n".join(map(json.dumps, records)).encode()))
        for suffix in (".parquet", ".jsonl"):
            write_vectors(file := io.BytesIO(), suffix, found, found.pieces())
            assert found.survey.missing.all() or as_embeddings(file.getvalue()) == found.vectors.size


def npy():
    np.save(content := io.BytesIO(), np.ones((5, 2)))
    return content.getvalue()


def as_table(content):
    return read_sheet(File("table", content), Reading()).rows


def as_embeddings(content):
    return read_embeddings(File("vectors", content)).vectors.size


FILES = {
    "Parquet": (saved_as(people(5), "parquet").content, as_table),
    "Excel": (saved_as(people(5), "excel").content, as_table),
    "npy": (npy(), as_embeddings),
    "PNG": (saved((waves(1)[0] * 4095).astype("u2")), read_photo),
    "TIFF": (saved(waves(1)[0][:4, :4].astype("f4"), "TIFF"), read_photo),
    "zip": (zipped({"a/b.png": b"x"}), lambda content: open_image_folder(File("set.zip", content))),
}
DAMAGE = st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.sampled_from(b'\0\xff\x01 9a"<')), max_size=3)


def damaged(content, damage):
    content = bytearray(content)
    for share, byte in damage:
        content[int(share * len(content))] = byte
    return bytes(content)


@pytest.mark.parametrize("form", FILES)
@many
@given(damage=DAMAGE)
def test_a_damaged_file_is_read_or_gets_a_sentence(form, damage):
    content, read = FILES[form]
    with suppress(LeaklabError):
        assert read(damaged(content, damage))


@many
@given(part=st.sampled_from(["worksheets/sheet1.xml", "workbook.xml", "styles.xml"]), damage=DAMAGE)
def test_a_workbook_with_a_damaged_part_is_read_or_gets_a_sentence(part, damage):
    with zipfile.ZipFile(io.BytesIO(FILES["Excel"][0])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with suppress(LeaklabError):
        assert as_table(zipped(parts | {f"xl/{part}": damaged(parts[f"xl/{part}"], damage)}))
