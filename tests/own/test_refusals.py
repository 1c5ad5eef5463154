"""Bad input exits 2 with one sentence that names the cause, and nothing has started."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

from core.data.own import limits, pictures

from .people import people, zipped
from .people import pictures as files


class Trap:
    """Loading its pickle leaves a file."""

    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.fixture
def refused(leaklab, home):
    def check(line, *named):
        status, out, error = leaklab(line)
        *_, sentence = error.splitlines()
        assert (status, out) == (2, "")
        assert all(each in sentence for each in named), sentence
        assert ". " not in sentence
        assert "Traceback" not in error
        assert not home.exists()

    return check


TABLES = {
    "an empty file": (lambda frame: "", "is empty"),
    "blank lines": (lambda frame: "\ufeff\r\n\r\n", "is empty"),
    "a header alone": (lambda frame: frame[:0].to_csv(index=False), "no rows"),
    "too few rows": (lambda frame: frame[:50].to_csv(index=False), "too few rows: 50"),
    "a constant target": (lambda frame: frame.assign(left="No").to_csv(index=False), "'left' is constant"),
    "a rare target": (lambda frame: frame.assign(left=frame.index < 3).to_csv(index=False), "constant, or nearly"),
    "no header": (lambda frame: frame.to_csv(index=False, header=False), "looks like data"),
    "one column": (lambda frame: frame.left.to_csv(index=False), "no column left"),
    "an open quotation": (lambda frame: frame.to_csv(index=False) + '"50,', "quotation"),
    "a stray separator": (lambda frame: frame.to_csv(index=False) + "1,2,3,2020-01-01,A,B,None,No\n", "Row 402"),
    "too many columns": (lambda frame: (",".join(map("c{}".format, range(501))) + "\n") * 3, "limit of 500 columns"),
    "too many rows": (lambda frame: "a,b\n" * 2_000_002, "limit of 2,000,000 rows"),
}


@pytest.mark.parametrize("case", TABLES)
def test_a_bad_table(refused, folder, case):
    content, named = TABLES[case]
    (folder / "bad.csv").write_text(content(people()), encoding="utf-8")
    refused("audit bad.csv --target left", named)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("", "--target"),
        ("--target lef", "'lef'; did you mean 'left'"),
        ("--target left --sensitive diagnose", "did you mean 'diagnosis'"),
        ("--target left --known city --sensitive City", "'city' cannot be both secret and known"),
        ("--target left --sensitive left", "both the target and secret"),
        ("--target left --kind city=numeric", "'city' cannot be numeric"),
        ("--target left --kind city=number", "did you mean 'numeric'"),
        ("--target left --encoding klingon", "encoding klingon"),
        ("--target left --max-advantage 20", "0 to 1"),
        ("--target left --report people.csv", ".html"),
        ("--target left --embeddings missing.npy", "missing.npy"),
        ("--target left --study unlearn --known age", "neither known columns"),
        ("--target left --study cut", "images"),
        ("--target left --set queriess=1", "did you mean 'queries'"),
    ],
)
def test_a_bad_question(refused, flags, named):
    refused(f"audit people.csv {flags}", named)


@pytest.mark.parametrize(
    ("array", "named"),
    [
        (np.eye(399, 8), "399 rows, but the table has 400"),
        (np.where(np.eye(400, 8, -6), np.nan, np.ones(8)), "NaN or infinity, first in row 7"),
        (np.ones((400, 2, 2)), "shape"),
        (np.ones((400, 4097), np.float16), "limit of 4,096"),
        (np.full((400, 2), "one"), "numbers only"),
        (np.full((400, 2), Trap()), "a pickle is never loaded"),
    ],
)
def test_bad_embeddings(refused, folder, array, named):
    np.save("bad.npy", array)
    refused("audit people.csv --target left --embeddings bad.npy", named)
    assert not (folder / "sprung").exists()


@pytest.mark.parametrize("line", ["audit people.csv --target left --embeddings x.npy", "inspect x.npy", "import x.npy"])
def test_no_pickle_is_loaded(refused, folder, line):
    (folder / "x.npy").write_bytes(pickle.dumps(Trap()))
    refused(line, "x.npy")
    assert not (folder / "sprung").exists()


def test_a_file_past_its_limit_is_not_even_read(refused, folder):
    with (folder / "large.csv").open("wb") as file:
        file.truncate(limits.MOST_MEGABYTES * 10**6 + 1)
    refused("audit large.csv --target left", "limit of 200 MB")


def test_a_small_file_that_unpacks_past_the_limit(refused, folder):
    (folder / "large.gz").write_bytes(gzip.compress(b"0,0\n" * 250_000) * 201)
    refused("inspect large.gz", "unpacked", "limit of 200 MB")
    (folder / "large.xlsx").write_bytes(zipped({"xl/worksheets/sheet1.xml": bytes(10**8 + 1)}))
    refused("inspect large.xlsx", "unpacked", "limit of 100 MB")


def test_a_sheet_past_its_limit(refused, monkeypatch):
    people().to_excel("staff.xlsx")
    monkeypatch.setattr(limits, "MOST_ROWS", 300)
    refused("inspect staff.xlsx", "The sheet", "limit of 300 rows")


@pytest.mark.parametrize(
    ("limit", "most", "named"), [("MOST_ZIP_ENTRIES", 100, "limit of 100 entries"), ("MOST_ZIP_MEGABYTES", 1, "1 MB")]
)
def test_a_zip_past_its_limit(refused, folder, monkeypatch, limit, most, named):
    (folder / "large.zip").write_bytes(zipped(files() | {"padding": bytes(10**6)}))
    monkeypatch.setattr(pictures, limit, most)
    refused("audit large.zip", named)


@pytest.mark.parametrize("name", ["../escaped.png", "red/../../escaped.png", "..\\escaped.png", "{}/escaped.png"])
def test_no_zip_entry_is_written_outside_its_folder(refused, folder, name):
    (folder / "slip.zip").write_bytes(zipped(files() | {name.format(folder.parent): b"x"}))
    refused("audit slip.zip", "points outside its folder")
    assert not list(folder.parent.rglob("*escaped*"))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (lambda: zipped(files(30)), "too few images: 30"),
        (lambda: zipped(files(folders=["all"])), "two or more subfolders"),
        (lambda: zipped(files() | {"red/000.png": b"no picture"}), "red/000.png"),
        (lambda: zipped(files())[:5000], "not a whole zip"),
    ],
)
def test_bad_images(refused, folder, content, named):
    (folder / "bad.zip").write_bytes(content())
    refused("audit bad.zip", named)
