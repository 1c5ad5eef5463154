"""This module puts several results in one tidy table, and finds the settings in which they differ."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..base.row import MEASURES
from ..base.spec import Spec
from ..results import Result
from ..results.result import SHARED_COORDINATES
from ..studies import without_records
from ..views.words import setting_text


def varied(specs: Sequence[Spec]) -> list[str]:
    """Name the settings that have more than one value among specs of one study."""
    settings = [spec.identity() for spec in specs]
    return [
        name for name in (settings[0] if specs else ()) if any(each[name] != settings[0][name] for each in settings)
    ]


def tidy_records(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    """Yield each row after its result's key and settings. A setting that shares a coordinate's name gets `spec_`."""
    coordinates = dict.fromkeys(["seed", *(name for result in results for row in result.rows for name in row.at)])
    taken = {*SHARED_COORDINATES, *(name for result in results for name in result.spec.coordinates)}
    each_settings = [
        {
            f"spec_{name}" if name in taken else name: setting_text(value) if isinstance(value, list) else value
            for name, value in without_records(result).spec.identity().items()
        }
        for result in results
    ]
    blank = dict.fromkeys(["key", *(name for settings in each_settings for name in settings), *coordinates, *MEASURES])
    for result, settings in zip(results, each_settings, strict=True):
        yield from (blank | {"key": result.key} | settings | row.flat() for row in result.rows)
