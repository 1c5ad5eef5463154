"""Tables as one array of numbers, with the role that each column plays in an audit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .catalogue import table_path


@dataclass(frozen=True)
class Column:
    name: str
    categories: tuple[str, ...]  # empty for a numeric column
    low: float
    high: float

    def show(self, value: float) -> str:
        return self.categories[int(value)] if self.categories else f"{round(value, 1):g}"


@dataclass(frozen=True)
class Roles:
    target: str
    positive: str
    known: tuple[str, ...]  # in the order in which the attacker learns them
    sensitive: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    values: np.ndarray  # (rows, columns), float; a category is its position in the column's list
    labels: np.ndarray  # (rows,), 0 or 1
    known: tuple[int, ...]
    sensitive: tuple[int, ...]


# The roles are those of the Privacy Cliff authors' code. Ours are the order of the known columns, and the last three
# of Heart Disease's, for which the authors name two.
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
}


def load_table(name: str) -> Table:
    return make_table(pd.read_csv(table_path(name), keep_default_na=False), ROLES[name])


def make_table(frame: pd.DataFrame, roles: Roles) -> Table:
    features = frame.drop(columns=roles.target)
    columns, values = zip(*(_encode(features[name]) for name in features), strict=True)
    known, sensitive = (tuple(map(list(features).index, names)) for names in (roles.known, roles.sensitive))
    labels = (frame[roles.target] == roles.positive).to_numpy(dtype=np.int64)
    return Table(columns, np.column_stack(values).astype(float), labels, known, sensitive)


def _encode(series: pd.Series) -> tuple[Column, np.ndarray]:
    categories: tuple[str, ...] = ()
    values = series.to_numpy()
    if not pd.api.types.is_numeric_dtype(series):
        values, names = pd.factorize(series, sort=True)
        categories = tuple(names)
    return Column(str(series.name), categories, float(values.min()), float(values.max())), values


def one_hot(columns: tuple[Column, ...], values: np.ndarray) -> np.ndarray:
    """An indicator for each category, and numeric columns as they are. A masked (NaN) cell becomes zeros."""
    blocks = [
        cells[:, None] == np.arange(len(column.categories)) if column.categories else np.nan_to_num(cells[:, None])
        for column, cells in zip(columns, values.T, strict=True)
    ]
    return np.hstack(blocks).astype(np.float32)
