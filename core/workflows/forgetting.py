"""This module offers `check_forgetting` to Python. It imports pandas only when called, so `core` imports quickly."""

import warnings
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

from ..results import Result
from ..runs.runner import run
from ..unlearn.check.conditions import alike
from ..views.words import plain

if TYPE_CHECKING:
    import pandas as pd


def check_forgetting(
    table: "pd.DataFrame",
    target: Hashable,
    *,
    withdrawn: Iterable[Hashable],
    unseen: Iterable[Hashable],
    stayed: Iterable[Hashable] | None = None,
    before: Any,
    after: Any,
    retrained: Any = None,
) -> Result:
    """Check whether your own model forgot the people who withdrew. The result is stored, and the data is not.

    `withdrawn`, `unseen` and `stayed` are labels of the table's index. The unseen are people like those who withdrew,
    on whom no model was trained. Those who stayed in training are the control, and are by default all other rows.
    `before` and `after` are the model before and after unlearning, and `retrained` is one that never saw the
    withdrawn. A model has `predict_proba`, or is a function from a DataFrame without the target to probabilities, or
    is a torch module that takes those columns as numbers. `judge` holds the result against a limit.
    """
    from ..unlearn.check.models import from_models

    groups = {"withdrawn": withdrawn, "unseen": unseen} | ({} if stayed is None else {"stayed": stayed})
    models = {"before": before, "after": after} | ({} if retrained is None else {"retrained": retrained})
    job = from_models(table, target, groups, models)
    result = run(job.spec, own=job.data)
    if not (condition := alike(result)).shown:
        warnings.warn(plain(condition.otherwise), stacklevel=2)
    return result
