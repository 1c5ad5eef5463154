"""This module asks a user's own models, given in Python, about the people who are to be checked."""

import sys
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from ...base.errors import LeaklabError, unknown
from ...contract.auditing import AuditJob
from ...data.own.sheet import Reading, read_sheet
from ...results import Origin
from .job import check_job


def from_models(
    table: pd.DataFrame,
    target: Hashable,
    withdrawn: Iterable[Hashable],
    unseen: Iterable[Hashable],
    models: Mapping[str, Any],
) -> AuditJob:
    if not isinstance(table, pd.DataFrame):
        raise LeaklabError(f"The table must be a pandas DataFrame, and not a {type(table).__name__}.")
    if target not in table.columns:
        raise unknown("column", str(target), map(str, table.columns), always_nearest=True)
    left, others = _places(table, "withdrawn", withdrawn), _places(table, "unseen", unseen)
    if both := len(np.intersect1d(left, others)):
        raise LeaklabError(f"Nobody can be both withdrawn and unseen, and {both} of the labels are in both.")
    named = np.union1d(left, others)
    places = named[table[target].iloc[named].notna()]
    if not len(places):
        raise LeaklabError("'withdrawn' and 'unseen' name nobody who has a target.")
    rows, classes = table.iloc[places].drop(columns=[target]), pd.factorize(table[target], sort=True)[1]
    labels = classes.get_indexer(table[target].iloc[places])
    answers = {name: _by_class(name, model, _ask(name, model, rows), classes) for name, model in models.items()}
    arguments: dict[str, Any] = {"target": str(target), "models": list(models)}
    origin = Origin(
        name="Your DataFrame",
        rows=len(named),
        usable=len(places),
        used=len(places),
        arguments=arguments,
        in_python=True,
    )
    features = read_sheet(rows, Reading()).fields
    return check_job(features, np.arange(len(places)), labels, np.isin(places, left), answers, origin)


def _places(table: pd.DataFrame, name: str, labels: Iterable[Hashable]) -> np.ndarray:
    """Return the places of those labels in the table's index. A mask of its rows is taken too."""
    if isinstance(labels, str | pd.DataFrame) or not isinstance(labels, Iterable):
        raise LeaklabError(f"'{name}' must be a list of labels of the table's index.")
    given = pd.Index(list(labels))
    if given.dtype == bool and len(given) == len(table):
        return np.flatnonzero(labels.reindex(table.index) if isinstance(labels, pd.Series) else given)
    if lacking := int((~given.isin(table.index)).sum()):
        raise LeaklabError(f"{lacking} of the {len(given)} labels in '{name}' are not in the table's index.")
    places = np.flatnonzero(table.index.isin(given))
    if table.index[places].has_duplicates:
        raise LeaklabError(f"The table's index repeats a label of '{name}'; give each row a label of its own.")
    return places


def _ask(name: str, model: Any, rows: pd.DataFrame) -> np.ndarray:
    """Return the model's probabilities, with one row for each of the given rows."""
    if hasattr(model, "predict_proba"):
        fitted = list(getattr(model, "feature_names_in_", ()))
        answer = model.predict_proba(rows[fitted] if fitted and set(fitted) <= set(rows.columns) else rows.copy())
    elif (torch := sys.modules.get("torch")) and isinstance(model, torch.nn.Module):
        answer = _ask_module(name, model, rows, torch)
    elif callable(model):
        answer = model(rows.copy())
    else:
        raise LeaklabError(f"'{name}' must have predict_proba, or be a function from a DataFrame to probabilities.")
    try:
        given = np.asarray(answer.detach().cpu().double() if hasattr(answer, "detach") else answer, dtype=float)
    except (TypeError, ValueError):
        raise LeaklabError(f"'{name}' must return probabilities, and returned something that is no number.") from None
    if given.ndim not in (1, 2) or len(given) != len(rows):
        raise LeaklabError(f"'{name}' must return one row of probabilities for each of the {len(rows):,} people.")
    if not _are_probabilities(given := given[:, 0] if given.shape[1:] == (1,) else given):
        raise LeaklabError(
            f"'{name}' must return probabilities from 0 to 1; if those are logits, apply a sigmoid or a softmax."
        )
    return given


def _are_probabilities(given: np.ndarray) -> bool:
    return bool(
        ((given >= 0) & (given <= 1)).all() and (given.ndim == 1 or np.allclose(given.sum(axis=1), 1, atol=0.02))
    )


def _ask_module(name: str, module: Any, rows: pd.DataFrame, torch: Any) -> np.ndarray:
    """A module's output is taken as logits, unless it holds probabilities."""
    if not all(map(pd.api.types.is_numeric_dtype, rows.dtypes)):
        raise LeaklabError(
            f"'{name}' is a torch module, and not every column is a number; wrap it in a function that encodes them."
        )
    x, modes = torch.tensor(rows.to_numpy(float)), {each: each.training for each in module.modules()}
    with torch.no_grad():
        given = module.eval()(x.to(next(module.parameters(), x.float()))).cpu().double().squeeze(-1).numpy()
    for each, mode in modes.items():
        each.training = mode
    if _are_probabilities(given):
        return given
    return expit(given) if given.ndim == 1 else softmax(given, axis=1)


def _by_class(name: str, model: Any, given: np.ndarray, classes: pd.Index) -> np.ndarray:
    """Put the columns in the order of the target's sorted values. A class that a model never learned gets 0."""
    theirs = pd.Index(getattr(model, "classes_", ()))
    if given.ndim == 2 and len(theirs) == given.shape[1] and theirs.isin(classes).any():
        return pd.DataFrame(given, columns=theirs).reindex(columns=classes, fill_value=0).to_numpy()
    if (count := 2 if given.ndim == 1 else given.shape[1]) != len(classes):
        raise LeaklabError(
            f"'{name}' gives probabilities for {count} classes, and the target has {len(classes):,} values."
        )
    return given
