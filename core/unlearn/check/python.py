"""This module offers `check_forgetting` to Python. It imports pandas only when called."""

import warnings
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any

from ...results import Result
from ...views.words import plain
from .text import warning

if TYPE_CHECKING:
    import pandas as pd


def checker(run: Callable[..., Result]) -> Callable[..., Result]:
    """A study lies below the runner and cannot import it, so the public exports hand it over."""

    def check_forgetting(
        table: "pd.DataFrame",
        target: Hashable,
        *,
        withdrawn: Iterable[Hashable],
        unseen: Iterable[Hashable],
        before: Any,
        after: Any,
        retrained: Any = None,
    ) -> Result:
        """Check whether your own model forgot the people who withdrew. The result is stored, and the data is not.

        `withdrawn` and `unseen` are labels of the table's index. The unseen are people like those who withdrew, on whom
        no model was trained. `before` and `after` are the model before and after unlearning, and `retrained` is one
        that never saw the withdrawn. A model has `predict_proba`, or is a function from a DataFrame without the target
        to probabilities, or is a torch module that takes those columns as numbers.
        """
        from .models import from_models

        models = {"before": before, "after": after} | ({} if retrained is None else {"retrained": retrained})
        job = from_models(table, target, withdrawn, unseen, models)
        result = run(job.spec, own=job.data, again=True)
        if sentence := warning(result):
            warnings.warn(plain(sentence), stacklevel=2)
        return result

    return check_forgetting
