"""This module offers `audit` and `protect` to Python. It imports pandas only when called, so `core` imports quickly."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.errors import LeaklabError
from ..base.passing import Goal
from ..base.progress import Progress, Report
from ..contract.auditing import Question
from ..contract.protection import Protection
from ..results import Result
from ..runs.runner import run
from ..studies import studies_taking, study_named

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
    from ..data.own.sheet import Reading

    source, given = map(_as_path, (data, embeddings))
    study = study or usual_study(source, target)
    question = Question(study, target, _listed(sensitive), _listed(known), given, defences, settings)
    reading = Reading(encoding, sheet, decimal, dates, kinds or {}, _spellings(missing), id, classes)
    return answer(source, question, reading, progress)


def protect(
    data: "pd.DataFrame | str | PathLike[str]",
    target: Hashable = None,
    *,
    embeddings: Any,
    sensitive: Hashable | Iterable[Hashable],
    max_advantage: float,
    max_linkage: float | None = None,
    known: Hashable | Iterable[Hashable] = (),
    output: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    kinds: Mapping[Any, str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    id: Hashable = None,
    missing: str | float | Iterable[str | float] | None = None,
    force: bool = False,
    progress: Report | None = None,
    **settings: Any,
) -> Protection:
    """Find the most useful release of your embeddings in which no attack's advantage passes `max_advantage`.

    The arguments are those of `audit`. `max_linkage` also limits the share of people who are found. If the outcome is
    `met`, it has the protected `embeddings` and a `transform` for later rows, and both are written if `output` names
    a .npy file. `report` names an HTML file, which is written either way. A file that `protect` did not write is
    replaced only with `force`.
    """
    from ..data.own.sheet import Reading

    source, given, npy, html = map(_as_path, (data, embeddings, output, report))
    question = Question(protecting_study(), target, _listed(sensitive), _listed(known), given, settings=settings)
    reading = Reading(encoding, sheet, decimal, dates, kinds or {}, _spellings(missing), id)
    return release(source, question, reading, Goal(max_advantage, max_linkage), npy, html, progress, force)


def protecting_study() -> str:
    return next(study.name for study in studies_taking("table") if study.audit and study.audit.protect)


def release(
    source: "Path | pd.DataFrame",
    question: Question,
    reading: "Reading",
    goal: Goal,
    output: Path | None,
    report: Path | None,
    progress: Report | None,
    force: bool = False,
) -> Protection:
    from ..data.own.large import open_embeddings
    from ..data.own.release import Release
    from ..reports.protection import protection_report
    from .reading import find_protection

    files = Release.claim(output, report, inputs=[source, question.embeddings], force=force)
    found = find_protection(source, question, reading, goal, Progress(progress) if progress else Progress())

    def html(sha256: str | None) -> str:
        facts = {f"SHA-256 of {output.name}": sha256} if output and sha256 else {}
        return protection_report(found, facts, question.settings)

    if output and found.transform:
        aside = files.write(open_embeddings(question.embeddings), found.pieces(), found.transform, html)
        found = replace(found, pieces=lambda: iter(open_embeddings(output).pieces()))  # No noise is drawn twice.
    else:
        aside = files.write_only_report(html)
    return replace(found, notes=[*found.notes, f"The earlier release was moved to `{aside}`."]) if aside else found


def _as_path(given: Any) -> Any:
    """Return a file's name as a path, and anything else as it is."""
    return Path(given) if isinstance(given, str | PathLike) else given


def _spellings(missing: Any) -> list[str] | None:
    return None if missing is None else [str(each) for each in _listed(missing)]


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def usual_study(source: object, target: Hashable) -> str:
    images = isinstance(source, Path) and (source.is_dir() or source.suffix.lower() == ".zip") and target is None
    return studies_taking("images" if images else "table")[0].name


def answer(
    source: "Path | pd.DataFrame",
    question: Question,
    reading: "Reading",
    progress: Report | None,
    goal: Goal | None = None,
) -> Result:
    from .reading import prepare_audit

    job = prepare_audit(source, question, reading, Progress(progress) if progress else Progress())
    if goal and (own := study_named(question.study).audit) and not own.takes_limit(job.spec):
        raise LeaklabError("--max-advantage is not for a simulated study; check your own model with check-forgetting.")
    return run(job.spec, progress, own=job.data)
