"""This module holds four prediction tasks on the American Community Survey, with the columns and filters that
folktables gives them.
"""

import io
import re
import tempfile
import zipfile
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..base import paths
from ..base.errors import LeaklabError, cause, require
from ..base.files import write_atomically
from .downloads import NOT_DOWNLOADED, Announce, download, silent

USUAL_YEAR, STATE = 2018, "CA"  # what is downloaded
FIRST_DOWNLOAD = 2014  # folktables reads nothing earlier
URL = "https://www2.census.gov/programs-surveys/acs/data/pums/{year}/1-Year/csv_pca.zip"


@dataclass(frozen=True)
class Task:
    features: str
    target: str
    positive: Callable[[pd.Series], pd.Series] = lambda answers: answers == 1
    where: str = ""


TASKS = {
    "acs_employment": Task("AGEP SCHL MAR RELP DIS ESP CIT MIG MIL ANC NATIVITY DEAR DEYE DREM SEX RAC1P", "ESR"),
    "acs_public_coverage": Task(
        "AGEP SCHL MAR SEX DIS ESP CIT MIG MIL ANC NATIVITY DEAR DEYE DREM PINCP ESR ST FER RAC1P",
        "PUBCOV",
        where="AGEP < 65 and PINCP <= 30000",
    ),
    "acs_income_poverty": Task(
        "AGEP SCHL MAR SEX DIS ESP MIG CIT MIL ANC NATIVITY RELP DEAR DEYE DREM RAC1P GCL ESR OCCP WKHP",
        "POVPIP",
        lambda ratios: ratios < 250,
    ),
    "acs_health_insurance": Task(
        "AGEP SCHL MAR SEX DIS ESP CIT MIG MIL ANC NATIVITY DEAR DEYE DREM RACAIAN RACASN RACBLK RACNH RACPI RACSOR "
        "RACWHT PINCP ESR ST FER",
        "HINS2",
    ),
}
NUMERIC = {
    "AGEP": "age",
    "SCHL": "education level",
    "PINCP": "income",
    "WKHP": "hours worked",
    "OCCP": "occupation code",  # some 500 codes, in the order of their groups
}
# The columns that a record shows: their names, and their categories from code 0 up. A blank answer is code 0.
NAMED = {
    "SEX": ("sex", "|Male|Female"),
    "NATIVITY": ("birthplace", "|Native|Foreign born"),
    "DIS": ("disability", "|Yes|No"),
    "RACWHT": ("white", "No|Yes"),
    "MAR": ("marital status", "|Married|Widowed|Divorced|Separated|Never married"),
    "ESR": ("employment", "Under 16|At work|Away from work|Unemployed|Armed forces|Armed forces, away|Not in work"),
    "RAC1P": (
        "race",
        "|White|Black|American Indian|Alaska Native|Tribe not specified|Asian|Pacific Islander|Other|Two or more",
    ),
    "RELP": (
        "relationship",
        "Householder|Spouse|Child|Adopted child|Stepchild|Sibling|Parent|Grandchild|Parent-in-law|Child-in-law|"
        "Other relative|Boarder|Housemate|Partner|Foster child|Other non-relative|In an institution|In group quarters",
    ),
}
BEFORE_2012 = {"RACNH": "RACNHPI", "RACPI": "RACNHPI"}  # one question, later asked as two


def person_files() -> dict[int, Path]:
    names = ((re.match(r"acs_pums_(\d{4})_", path.name), path) for path in paths.datasets().glob("acs_*_person*.csv"))
    return {int(match[1]): path for match, path in sorted(names, key=lambda pair: pair[1]) if match}


def person_file(year: int, announce: Announce = silent) -> tuple[int, Path]:
    """Return that year's file, downloaded if it has to be. Year 0 stands for the newest at hand."""
    year = year or max(person_files(), default=USUAL_YEAR)
    if year not in person_files():
        _download(year, announce)
    return year, person_files()[year]


def _download(year: int, announce: Announce) -> None:
    fix = f"put a person file named acs_pums_{year}_person.csv in {paths.datasets()}"
    if year < FIRST_DOWNLOAD:
        raise LeaklabError(f"The ACS of {year} cannot be downloaded; {fix}.")
    try:
        require("folktables", "acs")
    except LeaklabError as error:
        raise LeaklabError(f"{str(error).removesuffix('.')}, or {fix}.") from error
    notice = f"Downloading the ACS of {year} for California from the US Census Bureau (public domain)"
    try:
        people = _people(year, download(URL.format(year=year), notice, announce))  # folktables has no timeout.
    except NOT_DOWNLOADED as error:
        raise LeaklabError(f"The ACS of {year} could not be downloaded ({cause(error)}); {fix}.") from error
    write_atomically(paths.datasets() / f"acs_pums_{year}_person_{STATE}.csv", people.to_csv(index=False).encode())


def _people(year: int, packed: bytes) -> pd.DataFrame:
    from folktables import ACSDataSource

    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(Path(folder, str(year), "1-Year"))
        return ACSDataSource(str(year), "1-Year", "person", folder).get_data([STATE])


def _check_whole(path: Path) -> None:
    """Refuse a file that was cut short, since pandas would read the cells that it lacks as blank answers."""
    with path.open("rb") as file:
        header, ending = file.readline(), b"".join(deque(file, maxlen=1))
    if ending.strip() and ending.count(b",") < header.count(b","):
        raise ValueError("its last row is cut short")


def read_task(name: str, path: Path) -> pd.DataFrame:
    """Return the task's columns as the Census Bureau codes them, and its label as `outcome`."""
    task = TASKS[name]
    features = task.features.split()
    wanted = {*features, task.target, *BEFORE_2012.values()}
    try:
        _check_whole(path)
        people = pd.read_csv(path, usecols=wanted.__contains__, dtype=float)
    except ValueError as error:
        raise LeaklabError(f"{path} is no ACS person file ({cause(error)}); replace it.") from error
    people = people.assign(**{new: people[old] for new, old in BEFORE_2012.items() if old in people})
    for column in {*features, task.target} - set(people):
        raise LeaklabError(f"{path} lacks the column {column}, which {name} needs; use a file of 2018 or earlier.")
    people = people.query(task.where) if task.where else people
    return people[features].fillna(0).assign(outcome=task.positive(people[task.target]))


def readable(task: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for code, cells in task.items():
        if code in NUMERIC:
            columns[NUMERIC[code]] = cells
        elif code == "outcome":
            columns[code] = cells.map({True: "Yes", False: "No"})
        else:
            name, words = NAMED.get(code, (code, ""))
            named = {number: word for number, word in enumerate(words.split("|")) if word}
            labels = {number: named.get(number, f"Code {number:g}") for number in sorted(cells.unique())}
            columns[name] = pd.Categorical(cells.map(labels), list(labels.values()))  # in the codes' order
    return pd.DataFrame(columns)
