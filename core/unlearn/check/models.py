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
from .job import check_job, choose_people, features_of, origin_of

NAMED_ALWAYS = ("withdrawn", "unseen")  # The origin lists the other arguments of the call.


def from_models(
    table: pd.DataFrame, target: Hashable, groups: Mapping[str, Iterable[Hashable]], models: Mapping[str, Any]
) -> AuditJob:
    """Return the job that checks the models on the groups, each of which holds labels of the table's index."""
    if not isinstance(table, pd.DataFrame):
        raise LeaklabError(f"The table must be a pandas DataFrame, and not a {type(table).__name__}.")
    if target not in table.columns:
        raise unknown("column", str(target), map(str, table.columns), always_nearest=True)
    labels, classes = pd.factorize(table[target], sort=True)
    people = choose_people({name: _mask(table, name, given) for name, given in groups.items()}, labels)
    rows, known = table.iloc[people.rows].drop(columns=[target]), _known_classes(models, pd.Index(list(classes)))
    answers = {
        name: _by_class(name, _ask(name, model, rows), known[name], len(classes)) for name, model in models.items()
    }
    features = features_of(read_sheet(_inputs(models["before"], rows)[~people.stayed], Reading()).fields)
    arguments = {"target": str(target), "models": [name for name in (*groups, *models) if name not in NAMED_ALWAYS]}
    origin = origin_of(people, name="Your DataFrame", arguments=arguments, in_python=True)
    return check_job(people, answers, features, origin)


def _mask(table: pd.DataFrame, name: str, labels: Iterable[Hashable]) -> np.ndarray:
    """Return a mask of the rows that have those labels in the table's index. A mask is taken too."""
    if isinstance(labels, str | pd.DataFrame) or not isinstance(labels, Iterable):
        raise LeaklabError(f"'{name}' must be a list of labels of the table's index.")
    given = pd.Index(list(labels))
    if given.dtype == bool and len(given) == len(table):
        return np.asarray(labels.reindex(table.index) if isinstance(labels, pd.Series) else given, bool)
    if lacking := int((~given.isin(table.index)).sum()):
        raise LeaklabError(f"{lacking} of the {len(given)} labels in '{name}' are not in the table's index.")
    if table.index[mask := table.index.isin(given)].has_duplicates:
        raise LeaklabError(f"The table's index repeats a label of '{name}'; give each row a label of its own.")
    return mask


def _inputs(model: Any, rows: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of the columns that the model was fitted to, or of all if it does not name them."""
    fitted = list(getattr(model, "feature_names_in_", ()))
    return rows[fitted] if fitted and set(fitted) <= set(rows.columns) else rows.copy()


def _ask(name: str, model: Any, rows: pd.DataFrame) -> np.ndarray:
    """Return the model's probabilities, with one row for each of the given rows."""
    if hasattr(model, "predict_proba"):
        answer = model.predict_proba(_inputs(model, rows))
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
    """Return a torch module's probabilities. Its output is taken as logits, unless it holds probabilities."""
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


def _known_classes(models: Mapping[str, Any], classes: pd.Index) -> dict[str, np.ndarray]:
    """Return for each model the places of its `classes_` among the target's values, with -1 for one that is not there.

    The models' classes are the target's values, or those as text, or else their integer codes. One reading holds for
    all the models, since the codes 1 and 2 of a model that lost a class would look like two of the values 1, 2 and 3.
    """
    theirs = {name: list(getattr(getattr(each, "__self__", each), "classes_", ())) for name, each in models.items()}
    every = {each for given in theirs.values() for each in given}
    for spelled in (list(classes), list(map(str, classes)), list(range(len(classes)))):
        places = {value: place for place, value in enumerate(spelled)}
        if every <= places.keys() or every >= places.keys():
            return {name: np.array([places.get(each, -1) for each in given], int) for name, given in theirs.items()}
    raise LeaklabError(
        "The models' 'classes_' are neither the target's values nor their integer codes; give the target as the "
        "models learned it."
    )


def _by_class(name: str, given: np.ndarray, known: np.ndarray, classes: int) -> np.ndarray:
    """Put the columns in the order of the target's sorted values. A class that a model never learned gets 0."""
    if len(known) == (columns := given.reshape(len(given), -1)).shape[1]:
        return columns @ (known[:, None] == np.arange(max(2, classes)))
    if (count := 2 if given.ndim == 1 else given.shape[1]) != classes:
        raise LeaklabError(f"'{name}' gives probabilities for {count} classes, and the target has {classes:,} values.")
    return given
