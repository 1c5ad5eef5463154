"""This module reads a user's own data and hands it to a study.

Every mistake in the input is found before anything runs.
"""

from pathlib import Path

import pandas as pd

from ..auditing import AuditJob, Question
from ..data.own.limits import read_file
from ..data.own.pictures import open_image_folder
from ..data.own.sheet import Reading, read_sheet
from ..errors import LeaklabError
from ..studies import study_named
from ..work import Progress


def prepare_audit(source: Path | pd.DataFrame, question: Question, reading: Reading, progress: Progress) -> AuditJob:
    audit = study_named(question.study).audit
    if audit is None:
        raise LeaklabError(f"The study {question.study} takes no data of your own.")
    if audit.takes == "images":
        if not isinstance(source, Path) or question.target or question.sensitive or question.known:
            raise LeaklabError(f"The study {question.study} takes a folder or a zip of images, and no columns.")
        return audit.prepare(open_image_folder(source), question, progress)
    progress.named("Reading the table")
    sheet = read_sheet(read_file(source) if isinstance(source, Path) else source, reading)
    return audit.prepare(sheet, question, progress)
