"""This module holds tables as one array of numbers, with the role that each column plays in an audit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..base.errors import LeaklabError
from ..base.paths import table_path
from . import acs
from .groups import Group
from .sources import PERSON, SOURCES

FEWEST_ROWS = 200


@dataclass(frozen=True)
class Column:
    name: str
    categories: tuple[str, ...]  # empty for a numeric column
    low: float
    high: float
    whole: bool = True  # whether its values are whole numbers
    dated: bool = False  # whether they are days since 1970
    blank: float | None = None  # In a secret number, this value stands for a cell that holds none.

    def show(self, value: float) -> str:
        if self.dated:
            return str(np.datetime64(int(value // 1), "D"))
        return self.categories[int(value)] if self.categories else f"{value:,.{0 if self.whole else 1}f}"


@dataclass(frozen=True)
class Roles:
    target: str
    positive: str
    known: tuple[str, ...] = ()  # in the order in which the attacker learns them
    sensitive: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    values: np.ndarray  # (rows, columns), float; a category is its position in the column's list
    labels: np.ndarray  # (rows,), 0 or 1, or -1 where a row of a user's has no target
    known: tuple[int, ...]
    sensitive: tuple[int, ...]
    outcome: Column  # the target; its second category is the label 1
    year: int | None = None  # of the survey, for an ACS task
    people: np.ndarray | None = None  # (rows,) whose row it is, counted from 0, where one person may have several
    embeddings: np.ndarray | None = None  # (rows, width), by a user's own encoder
    encoder: Callable[[np.ndarray], np.ndarray] | None = None  # that encoder, where it can be queried
    sentences: tuple[str, ...] | None = None  # a user's rows as they are written, for a sentence encoder
    places: np.ndarray | None = None  # (rows,) their lines in the user's file, from 0, if each person's risk is wanted
    ids: tuple[str, ...] | None = None  # and then also the name of the id column, followed by each row's id
    codes: np.ndarray | None = None  # These two are a user's `Secrets`,
    groups: tuple[tuple[Group, ...], ...] | None = None  # which follow the whole file and not only these rows.
    shared: np.ndarray | None = None  # (rows,) equal for rows that share one released vector, where any do
    fitted: np.ndarray | None = None  # (rows,) whether the erasure that these embeddings went through was fitted to it


def _acs_roles(race: str, *sensitive: str) -> Roles:
    return Roles("outcome", "Yes", ("age", "education level", race, "sex", "birthplace"), sensitive)


# The first three tables have the roles in the code of Wang and others (2026), which names only two known columns of
# Heart Disease. The other roles are ours, and so is every order of known columns.
ROLES = {
    "adult": Roles(
        "income",
        "Over $50K",
        known=("age", "education", "race", "sex", "native country"),
        sensitive=("marital status", "occupation", "relationship"),
    ),
    "german": Roles(
        "credit risk",
        "Bad",
        known=("status and sex", "age", "housing", "job", "foreign worker"),
        sensitive=("checking account", "credit history", "savings", "number of credits"),
    ),
    "heart": Roles(
        "heart disease",
        "Yes",
        known=("age", "sex", "resting blood pressure", "highest heart rate", "resting ECG"),
        sensitive=("chest pain", "cholesterol", "high fasting blood sugar", "exercise angina"),
    ),
    "acs_employment": _acs_roles("race", "marital status", "relationship", "disability"),
    "acs_public_coverage": _acs_roles("race", "marital status", "employment", "income"),
    "acs_income_poverty": _acs_roles("race", "marital status", "employment", "hours worked"),
    "acs_health_insurance": _acs_roles("white", "marital status", "disability", "income"),
    "credit": Roles(
        "default",
        "Yes",
        known=("age", "education", "sex", "marital status", "credit limit"),
        sensitive=("repayment in September", "repayment in April", "bill in September"),
    ),
    "student": Roles(
        "final grade",
        "Fail",
        known=("age", "sex", "school", "home area", "family size"),
        sensitive=("weekend drinking", "in a relationship", "parents live together", "absences"),
    ),
    "bank": Roles(
        "subscribed",
        "Yes",
        known=("age", "job", "education", "marital status", "contact"),
        sensitive=("housing loan", "personal loan", "balance"),
    ),
    "loan": Roles("took the loan", "Yes"),
    "diabetes": Roles("diabetes", "Yes"),
    "hospital": Roles("readmitted", "Yes"),
}


def load_table(name: str, acs_year: int = 0) -> Table:
    if name in acs.TASKS:
        year, path = acs.person_file(acs_year)
        people = acs.read_task(name, path)
        if len(people) < FEWEST_ROWS:
            raise LeaklabError(f"{path} has {len(people)} rows for {name}; give a file with {FEWEST_ROWS} or more.")
        return replace(make_table(acs.readable(people), ROLES[name]), year=year)
    if name in SOURCES:
        frame = SOURCES[name].read()
        if len(frame) < FEWEST_ROWS:
            raise LeaklabError(f"{SOURCES[name].path} has only {len(frame)} rows; delete it to have it downloaded.")
        owners = pd.factorize(frame.pop(PERSON))[0] if PERSON in frame else None
        return replace(make_table(frame, ROLES[name]), people=owners)
    return make_table(pd.read_csv(table_path(name), keep_default_na=False), ROLES[name])


def make_table(frame: pd.DataFrame, roles: Roles) -> Table:
    features = frame.drop(columns=roles.target)
    columns, values = zip(*(_encode(features[name]) for name in features), strict=True)
    known, sensitive = (tuple(map(list(features).index, names)) for names in (roles.known, roles.sensitive))
    labels = (frame[roles.target] == roles.positive).to_numpy(dtype=np.int64)
    outcome = Column(roles.target, (f"not {roles.positive}", roles.positive), 0, 1)
    return Table(columns, np.column_stack(values).astype(float), labels, known, sensitive, outcome)


def _encode(series: pd.Series) -> tuple[Column, np.ndarray]:
    categories: tuple[str, ...] = ()
    values = series.to_numpy()
    if not pd.api.types.is_numeric_dtype(series):
        values, names = pd.factorize(series, sort=True)
        categories = tuple(names)
    whole = bool((values == values.round()).all())
    return Column(str(series.name), categories, float(values.min()), float(values.max()), whole), values
