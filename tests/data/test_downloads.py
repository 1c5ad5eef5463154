"""Made-up rows in each publisher's format, served from a folder."""

import gzip
import hashlib
import zipfile
from dataclasses import replace

import pytest

from core import LeaklabError
from core.data import sources
from core.data.catalogue import hash_dataset
from core.data.tables import load_table
from core.unlearn.engine.requests import USUAL_COLUMNS, USUAL_GROUPS

ROWS = range(300)
LOAN = (
    "ID,Age,Experience,Income,ZIP Code,Family,CCAvg,Education,Mortgage,Personal Loan,Securities Account,CD Account,"
    "Online,CreditCard\n" + "".join(f"{i},{20 + i % 40},1,50,9{i},2,1.5,{1 + i % 3},0,{i % 2},0,1,0,1\n" for i in ROWS)
)
DIABETES = (
    "% a comment\n@relation pima\n"
    + "".join(f"@attribute '{name}' real\n" for name in ("preg", "plas", "pres", "skin", "insu", "mass", "pedi", "age"))
    + "@attribute 'class' { tested_negative, tested_positive}\n@data\n"
    + "".join(f"{i % 4},{100 * (i % 3)},70,30,9,30,0.5,40,tested_{('negative', 'positive')[i % 2]}\n" for i in ROWS)
)
HOSPITAL = ",".join([*sources.KINDS, *sources.COUNTS, "diag_1,patient_nbr,readmitted\n"]) + "".join(
    f"{('?', 'AfricanAmerican')[i % 2]},{'None,' * 12}{'1,' * 8}{('250.83', 'V57', '428')[i % 3]},{i // 3},"
    f"{('NO', '<30', '>30', 'NO')[i % 4]}\n"
    for i in ROWS
)
FILES = {"loan": LOAN, "diabetes": DIABETES, "hospital": HOSPITAL}


@pytest.fixture
def served(tmp_path, monkeypatch, published_at):
    for name, source in sources.SOURCES.items():
        monkeypatch.setitem(sources.SOURCES, name, replace(source, url=f"{published_at}/{name}", checksum=""))
    (tmp_path / "loan").write_bytes(gzip.compress(LOAN.encode()))
    (tmp_path / "diabetes").write_text(DIABETES)
    with zipfile.ZipFile(tmp_path / "hospital", "w") as archive:
        archive.writestr("diabetic_data.csv", HOSPITAL)
    return tmp_path


@pytest.mark.parametrize("name", FILES)
def test_a_table_is_downloaded_once_and_has_the_usual_requests(served, name):
    notices = []
    first = hash_dataset(name, announce=notices.append)
    (served / name).unlink()
    assert (hash_dataset(name, announce=notices.append), len(notices)) == (first, 1)
    table = load_table(name)
    assert table.labels.mean() == 0.5
    assert {*USUAL_COLUMNS[name], USUAL_GROUPS[name][0]} <= {column.name for column in table.columns}


def test_the_publishers_quirks_are_read(served):
    hospital, diabetes = load_table("hospital"), load_table("diabetes")
    categories = {column.name: set(column.categories) for column in hospital.columns}
    assert categories["HbA1c test"] == {"None"}
    assert categories["diagnosis"] == {"Diabetes", "Other", "Circulatory"}
    assert hospital.people.max() == 99
    assert set(diabetes.values[:, 1]) == {100, 150, 200}  # a glucose of 0 is missing
    assert diabetes.values[:, 0].min() == 0  # no pregnancy is not


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>", None])
def test_a_failed_download_names_the_fix_and_keeps_nothing(served, name, content):
    (served / name).unlink() if content is None else (served / name).write_bytes(content)
    with pytest.raises(LeaklabError, match=f"could not be downloaded.*put {sources.SOURCES[name].file}"):
        load_table(name)
    assert not sources.SOURCES[name].path.exists()


@pytest.mark.parametrize("name", FILES)
def test_a_file_saved_on_windows_is_the_same_table_and_a_cut_one_is_named(served, name):
    clean, path = load_table(name), sources.SOURCES[name].path
    path.write_text(FILES[name] + "\n", encoding="utf-8-sig", newline="\r\n")
    assert (load_table(name).values == clean.values).all()
    path.write_text(FILES[name][:-12])
    with pytest.raises(LeaklabError, match="is not the published table"):
        load_table(name)


def test_a_download_that_fails_its_checksum_is_not_kept(served):
    source = sources.SOURCES["hospital"]
    with pytest.raises(LeaklabError, match="its checksum is not that of the published table"):
        replace(source, checksum=f"sha256:{hashlib.sha256(b'other').hexdigest()}").fetch()
    assert not source.path.exists()
    assert replace(source, checksum=f"sha256:{hashlib.sha256(HOSPITAL.encode()).hexdigest()}").fetch().exists()
