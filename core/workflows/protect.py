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
from ..contract.protection import Protection, Written
from ..data.transform import Transform
from ..runs.runner import named_as
from ..studies import open_store
from .arguments import about_text, as_path, listed, spellings

if TYPE_CHECKING:
    import pandas as pd

    from ..data.own.sheet import Reading

STUDY = CliffSpec.study


def protect(
    data: "pd.DataFrame | str | PathLike[str]",
    target: Hashable = None,
    *,
    max_advantage: float,
    embeddings: Any = None,
    sensitive: Hashable | Iterable[Hashable] = (),
    text: Hashable = None,
    encoder: Any = None,
    identifiers: Hashable | Iterable[Hashable] = (),
    phrases: str | Iterable[str] = (),
    queries: Any = None,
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

    With `text`, usefulness is measured by `queries`, which are a list, a DataFrame or a file. For a table, `encoder`
    is the function that made the embeddings, with which the attacker then makes up rows of its own.
    """
    from ..data.own.sheet import Reading

    source, given, written, html = map(as_path, (data, embeddings, output, report))
    question = Question(
        STUDY, target, listed(sensitive), listed(known), given, settings=settings, queries=as_path(queries)
    )
    question = about_text(question, text, encoder, identifiers, phrases)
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
    from .notes import NotesToProtect
    from .reading import sheet_of
    from .rows import Rows
    from .search import Subject, search

    files = Release.claim(output, report, inputs=[source, question.embeddings, question.queries], force=force)
    sheet = sheet_of(source, question, reading, Progress.to(progress))
    subject: Subject = Rows(sheet, question) if question.text is None else NotesToProtect(sheet, question, output)
    found, written = search(subject, goal, Progress.to(progress))
    original = found.result.provenance.origin
    assert original

    def html(sha256: str | None) -> str:
        return protection_report(
            _of_file(found, output, sha256) if output and sha256 else found, original, question.settings
        )

    if output and found.transform and written:
        aside = files.write(written.layout, found.pieces(), found.transform, html)
        found = _of_file(found, output, sha256_of(output))
        found = replace(found, pieces=lambda: iter(open_embeddings(output).pieces()))  # No noise is drawn twice.
    else:
        found = _in_memory(found) if found.met else found
        aside = files.write_only_report(html)
    open_store().save(found.result)
    return replace(found, notes=[*found.notes, f"The earlier release was moved to `{aside}`."]) if aside else found


def embed_notes(transform: Transform, notes: "pd.DataFrame | str | PathLike[str]") -> "pd.DataFrame":
    """Protect later notes as `protect` did the earlier ones, and return their ids and a column `embedding`."""
    written = later_notes(transform, as_path(notes))
    assert written.layout.ids is not None
    return written.layout.ids.assign(embedding=list(np.concatenate(list(written.pieces()))))


def embed_queries(transform: Transform, queries: Any) -> np.ndarray:
    """Return the vectors with which to search protected notes, for a list, a DataFrame or a file of queries."""
    from .notes import embedded_queries

    return embedded_queries(transform, as_path(queries))


def later_notes(transform: Transform, source: "Path | pd.DataFrame", encoding: str = "utf-8") -> Written:
    from ..data.own.sheet import Reading
    from .notes import embedded, open_encoder
    from .reading import sheet_of

    encoder = open_encoder(transform)
    assert transform.text
    reading = Reading(encoding, id=transform.text.person or None)
    return embedded(sheet_of(source, Question(STUDY), reading, Progress()), transform, encoder)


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
