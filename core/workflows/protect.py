"""This module offers `protect`, which writes a release with its transform and report. It imports pandas when called."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.outputs import sha256_of
from ..base.passing import Goal
from ..base.progress import Progress, Report
from ..cliff.spec import CliffSpec
from ..contract.auditing import Question
from ..contract.protection import Protection
from ..runs.runner import named_as
from ..studies import open_store
from .arguments import as_path, listed, spellings

if TYPE_CHECKING:
    import pandas as pd

    from ..data.own.sheet import Reading

STUDY = CliffSpec.study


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

    The arguments are those of `audit`. `max_linkage` is a limit of its own on the people found. If the outcome is
    `met`, it has the protected `embeddings` and a `transform` for later rows, and both are written if `output` names
    a .npy, .parquet or .jsonl file. `report` names an HTML file, which is written either way. A file that `protect`
    did not write is replaced only with `force`.
    """
    from ..data.own.sheet import Reading

    source, given, written, html = map(as_path, (data, embeddings, output, report))
    question = Question(STUDY, target, listed(sensitive), listed(known), given, settings=settings)
    reading = Reading(encoding, sheet, decimal, dates, kinds or {}, spellings(missing), id)
    return release(source, question, reading, Goal(max_advantage, max_linkage), written, html, progress, force)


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
    """Search for a release, write its files, and store its audit under the name and the hash of what was written."""
    from ..data.own.large import open_embeddings
    from ..data.own.release import Release
    from ..reports.protection import protection_report
    from .reading import sheet_of
    from .search import search

    files = Release.claim(output, report, inputs=[source, question.embeddings], force=force)
    found, given = search(
        sheet_of(source, question, reading, Progress.to(progress)), question, goal, Progress.to(progress)
    )
    original = found.result.provenance.origin
    assert original

    def html(sha256: str | None) -> str:
        return protection_report(
            _of_file(found, output, sha256) if output and sha256 else found, original, question.settings
        )

    if output and found.transform:
        aside = files.write(given, found.pieces(), found.transform, html)
        found = _of_file(found, output, sha256_of(output))
        found = replace(found, pieces=lambda: iter(open_embeddings(output).pieces()))  # No noise is drawn twice.
    else:
        found = _in_memory(found) if found.met else found
        aside = files.write_only_report(html)
    open_store().save(found.result)
    return replace(found, notes=[*found.notes, f"The earlier release was moved to `{aside}`."]) if aside else found


def _of_file(found: Protection, output: Path, sha256: str) -> Protection:
    return _named(found, {"embeddings": output.name}, embeddings_hash=sha256[:24], embeddings_sha256=sha256)


def _in_memory(found: Protection) -> Protection:
    numbers = np.concatenate(list(found.pieces()))
    digest = hashlib.sha256(numbers.data).hexdigest()[:24]
    named = _named(found, {}, embeddings_hash=digest, embeddings_sha256="", in_python=True)
    return replace(named, pieces=lambda: iter([numbers]))


def _named(found: Protection, file: dict[str, str], **changes: object) -> Protection:
    """Let the audit name the protected embeddings, and not those that they were made from."""
    origin = found.result.provenance.origin
    assert origin
    arguments = {name: given for name, given in origin.arguments.items() if name != "embeddings"} | file
    return replace(found, result=named_as(found.result, origin.changed(arguments=arguments, matching=(), **changes)))
