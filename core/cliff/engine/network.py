"""This module makes an encoder of a user's network, up to one cut."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...base.errors import LeaklabError, cause
from ...engine.layers import CutNetwork


def encoder(
    module: object, cut: str, preprocess: Callable[[pd.DataFrame], Any] | None
) -> Callable[[pd.DataFrame], Tensor]:
    """The first rows that it gets are the real ones. They check the network, and give the medians that fill a gap."""
    network: CutNetwork | None = None
    medians = pd.Series()

    def encode(rows: pd.DataFrame) -> Tensor:
        nonlocal network, medians
        if network is None:
            medians = rows.median(numeric_only=True)
        inputs = _as_inputs(preprocess(rows) if preprocess else _filled(rows, medians))
        columns = f"the {rows.shape[1]} columns that are neither the target nor ignored"
        advice = f"it gets {columns}, or what 'preprocess' makes of them"
        network = network or CutNetwork.of(module, [cut], inputs[:8], advice)
        return network.send(inputs, network.cuts)[0].flatten(1)

    return encode


def _filled(rows: pd.DataFrame, medians: pd.Series) -> pd.DataFrame:
    for name in rows.columns.difference(medians.index, sort=False):
        raise LeaklabError(
            f"A network takes numbers, and the column {name!r} holds none; encode it, or give 'preprocess' a function "
            "from rows to the network's inputs."
        )
    return rows.astype(float).fillna(medians)


def _as_inputs(given: Any) -> Tensor:
    try:
        return torch.tensor(np.asarray(given.toarray() if hasattr(given, "toarray") else given, dtype=np.float32))
    except (TypeError, ValueError) as error:
        raise LeaklabError(
            f"The function 'preprocess' must return a row of numbers for each row ({cause(error)})."
        ) from error
