"""This module reads a user's own data and hands it to a study.

Every mistake in the input is found before anything runs.
"""

import logging
from pathlib import Path

import pandas as pd
import pyarrow

from ..base.errors import LeaklabError
from ..base.progress import Progress
from ..contract.auditing import AuditJob, Question
from ..data.own.limits import read_file
from ..data.own.pictures import open_image_folder
from ..data.own.sheet import Reading, Sheet, read_sheet
from ..studies import study_named

log = logging.getLogger(__name__)


def prepare_audit(source: Path | pd.DataFrame, question: Question, reading: Reading, progress: Progress) -> AuditJob:
    study, has_text = study_named(question.study), question.text is not None
    if not (audit := study.text_audit if has_text else study.audit):
        raise LeaklabError(f"The study {question.study} takes no {'text' if has_text else 'data'} of your own.")
    if not has_text and (isinstance(question.encoder, str) or question.secrets_in_text):
        raise LeaklabError("An encoder, identifiers and phrases are for a column of text; name it with --text.")
    if audit.takes == "images":
        if not isinstance(source, Path) or question.columns:
            raise LeaklabError(f"The study {question.study} takes a folder or a zip of images, or a table with --text.")
        folder = open_image_folder(source, reading.classes, needs_classes="network" not in question.settings)
        if folder.skipped:
            log.warning("%s", folder.skipped)
        return audit.prepare(folder, question, progress)
    job = audit.prepare(sheet_of(source, question, reading, progress), question, progress)
    pyarrow.default_memory_pool().release_unused()  # Only the sample is left, and the engine needs the room.
    return job


def sheet_of(source: Path | pd.DataFrame, question: Question, reading: Reading, progress: Progress) -> Sheet:
    if not isinstance(source, Path | pd.DataFrame):
        raise LeaklabError(f"The data must be a pandas DataFrame or a file's path, and not a {type(source).__name__}.")
    progress.named("Reading the table")
    wanted = None if callable(question.embeddings) or callable(question.encoder) else question.columns
    return read_sheet(read_file(source) if isinstance(source, Path) else source, reading, wanted)
