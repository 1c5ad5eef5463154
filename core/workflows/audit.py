"""This module offers `audit` and `judge`. It imports pandas only when called, so `core` imports quickly."""

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.errors import LeaklabError
from ..base.passing import Goal, Ruling, rule
from ..base.progress import Progress, Report
from ..base.spec import Spec
from ..contract.auditing import OwnAudit, Question
from ..results import Result
from ..runs.runner import run
from ..studies import studies_taking, study_named
from .arguments import about_text, as_path, listed, spellings

if TYPE_CHECKING:
    import pandas as pd

    from ..data.own.sheet import Reading


def audit(
    data: "pd.DataFrame | str | PathLike[str]",
    target: Hashable = None,
    *,
    sensitive: Hashable | Iterable[Hashable] = (),
    known: Hashable | Iterable[Hashable] = (),
    embeddings: Any = None,
    text: Hashable = None,
    encoder: Any = None,
    identifiers: Hashable | Iterable[Hashable] = (),
    phrases: str | Iterable[str] = (),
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
    `missing` are the spellings of a missing cell.

    `text` is a column of free text, and `encoder` the model that embeds it. `identifiers` are columns of names or
    numbers that a text may hold, and `phrases` are words that must not be found. Any other keyword is a setting.
    """
    from ..data.own.sheet import Reading

    source, given = map(as_path, (data, embeddings))
    study = study or usual_study(source, target)
    question = Question(study, target, listed(sensitive), listed(known), given, defences, settings)
    question = about_text(question, text, encoder, identifiers, phrases)
    reading = Reading(encoding, sheet, decimal, dates, kinds or {}, spellings(missing), id, classes)
    return answer(source, question, reading, progress)[0]


def usual_study(source: object, target: Hashable) -> str:
    images = isinstance(source, Path) and (source.is_dir() or source.suffix.lower() == ".zip") and target is None
    return studies_taking("images" if images else "table")[0].name


def answer(
    source: "Path | pd.DataFrame",
    question: Question,
    reading: "Reading",
    progress: Report | None,
    goal: Goal | None = None,
) -> tuple[Result, Ruling | None]:
    """Run the audit and hold it against the goal. That ruling may spell a value, so it is for the owner's eyes."""
    from .reading import prepare_audit

    job = prepare_audit(source, question, reading, Progress.to(progress))
    own = _limited(job.spec) if goal else None
    result = run(job.spec, progress, own=job.data)
    return result, judge(own.spelled(result, job.data), **vars(goal)) if goal and own else None


def judge(result: Result, max_advantage: float, max_linkage: float | None = None) -> Ruling:
    """Hold an audit of embeddings, or a check of forgetting, against a limit, as `--max-advantage` does.

    The ruling says whether it `passed`, which `bound` decides that, and what is `missing` from the test.
    """
    tested = _limited(result.spec).tested
    assert tested
    return rule(tested(result, Goal(max_advantage, max_linkage)))


def _limited(spec: Spec) -> OwnAudit:
    for own in study_named(spec.study).audits.values():
        if own.tested and own.takes_limit(spec):
            return own
    raise LeaklabError("--max-advantage is for an audit of embeddings, and for check-forgetting on your own model.")
