"""This module offers `audit` to Python. It imports pandas only when called, so that importing `core` stays quick."""

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .auditing import Question
from .results import Result
from .runs.runner import run
from .studies import studies_taking
from .work import Progress, Report

if TYPE_CHECKING:
    import pandas as pd

    from .data.own.sheet import Reading


def audit(
    data: "pd.DataFrame | str | PathLike[str]",
    target: Hashable = None,
    *,
    sensitive: Hashable | Iterable[Hashable] = (),
    known: Hashable | Iterable[Hashable] = (),
    embeddings: Any = None,
    study: str | None = None,
    defences: bool = False,
    kinds: Mapping[Any, str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    id: Hashable = None,
    missing: str | float | Iterable[str | float] | None = None,
    classes: str | None = None,
    progress: Report | None = None,
    **settings: Any,
) -> Result:
    """Run a study on your own table or images. The result is stored, and the data is not.

    `data` is a DataFrame, a table's file, or a folder or zip of images. `target` is the column that the model predicts,
    `sensitive` are those that must stay secret (up to three are chosen if none is given), and `known` are those that
    the attacker knows. `embeddings` is an array, a DataFrame or a file with one row for each of the table's, or a
    function from a DataFrame of rows to their embeddings. `id` is the column that says whose row it is, and
    `missing` are the spellings of a missing cell. Any other keyword is a setting of the study.
    """
    from .data.own.sheet import Reading

    source, given = (Path(each) if isinstance(each, str | PathLike) else each for each in (data, embeddings))
    study = study or usual_study(source, target)
    question = Question(study, target, _listed(sensitive), _listed(known), given, defences, settings)
    spellings = None if missing is None else [str(each) for each in _listed(missing)]
    reading = Reading(encoding, sheet, decimal, dates, kinds or {}, spellings, id, classes)
    return answer(source, question, reading, progress)


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def usual_study(source: object, target: Hashable) -> str:
    images = isinstance(source, Path) and (source.is_dir() or source.suffix.lower() == ".zip") and target is None
    return studies_taking("images" if images else "table")[0].name


def answer(source: "Path | pd.DataFrame", question: Question, reading: "Reading", progress: Report | None) -> Result:
    from .runs.audits import prepare_audit

    job = prepare_audit(source, question, reading, Progress(progress) if progress else Progress())
    return run(job.spec, progress, own=job.data)
