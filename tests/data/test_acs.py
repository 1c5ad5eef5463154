import zipfile
from importlib import import_module

import folktables
import numpy as np
import pandas as pd
import pytest

from core import CliffSpec, LeaklabError
from core.base import paths
from core.data import acs
from core.data.tables import load_table
from core.runs.sweeps import check_bundle

THEIRS = {
    "acs_employment": folktables.ACSEmployment,
    "acs_public_coverage": folktables.ACSPublicCoverage,
    "acs_income_poverty": folktables.ACSIncomePovertyRatio,
    "acs_health_insurance": folktables.ACSHealthInsurance,
}


@pytest.fixture
def people():
    """A made-up person file, with blanks."""
    random = np.random.default_rng(0)
    names = sorted({name for task in THEIRS.values() for name in (*task.features, task.target)})
    frame = pd.DataFrame(random.choice([1, 2, 3, np.nan], (2000, len(names))), columns=names)
    numbers = {"AGEP": 90, "PINCP": 60_000, "POVPIP": 500}
    return frame.assign(SERIALNO="2018HU01", **{name: random.integers(top, size=2000) for name, top in numbers.items()})


def saved(people, year=2018):
    path = paths.datasets() / f"acs_pums_{year}_person.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    people.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("name", THEIRS)
def test_a_task_has_the_rows_columns_and_labels_that_folktables_gives_it(people, name):
    features, labels, _ = THEIRS[name].df_to_numpy(people)
    ours = acs.read_task(name, saved(people))
    np.testing.assert_array_equal(ours.drop(columns="outcome"), features)
    np.testing.assert_array_equal(ours["outcome"], labels)
    assert len(load_table(name).known) == 5


def test_the_newest_year_at_hand_is_used_unless_one_is_named(people):
    saved(people, 2011), saved(people, 2016)
    assert [load_table("acs_employment", year).year for year in (0, 2011)] == [2016, 2011]


def test_a_year_is_downloaded_once_and_announced(people, monkeypatch, tmp_path, published_at):
    with zipfile.ZipFile(tmp_path / "2018.zip", "w") as archive:
        archive.writestr("psam_p06.csv", people.to_csv(index=False))
    monkeypatch.setattr(acs, "URL", published_at + "/{year}.zip")
    said = []
    year, path = acs.person_file(0, said.append)
    assert acs.person_file(0, said.append) == (year, path)
    (notice,) = (notice for notice in said if not notice.endswith("%"))
    assert "Downloading the ACS of 2018" in notice
    pd.testing.assert_frame_equal(pd.read_csv(path), people, check_dtype=False)


def test_the_address_is_the_one_that_folktables_downloads_from(monkeypatch, tmp_path):
    asked, theirs = [], import_module("folktables.load_acs")
    monkeypatch.setattr(theirs, "download_and_extract", lambda url, *_, **__: asked.append(url))
    theirs.initialize_and_download(tmp_path, acs.STATE, "2018", "1-Year", "person", download=True)
    assert asked == [acs.URL.format(year=2018)]


def test_a_missing_column_is_named(people):
    saved(people.drop(columns="RELP"))
    with pytest.raises(LeaklabError, match="lacks the column RELP"):
        load_table("acs_employment")


def test_no_census_record_can_be_bundled():
    check_bundle([CliffSpec(dataset="acs_employment", records=0), CliffSpec()])
    with pytest.raises(LeaklabError, match="records = 0"):
        check_bundle([CliffSpec(dataset="acs_employment")])
