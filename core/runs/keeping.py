"""This module moves a result to another machine, and deletes it with everything that it left behind."""

import io
import logging
import shutil
import zipfile
from contextlib import suppress

from ..base.errors import LeaklabError
from ..base.files import writing
from ..base.spec import Spec
from ..data.own.limits import File, check_size
from ..results import Result, archive
from ..results.store import header_of, read_header
from ..studies import SCHEMAS, holds_records, open_store, without_records
from . import jobs, kept
from .identity import Identity
from .runner import checkpoint_folder

MOST_MEGABYTES = 500  # of an imported result, unpacked
log = logging.getLogger(__name__)


def export_result(result: Result, records: bool = False) -> bytes:
    shared = result if records else without_records(result)
    return archive.pack(header_of(shared), shared)


def unpack_result(file: File) -> Result:
    content = io.BytesIO(file.content)
    try:
        with zipfile.ZipFile(content) as packed:
            check_size(f"{file.name}, unpacked,", sum(entry.file_size for entry in packed.infolist()), MOST_MEGABYTES)
        return read_header(content, SCHEMAS).read_result(content)
    except archive.DAMAGE as error:
        raise LeaklabError(f"{file.name} is not a whole Leaklab result; export it again.") from error
    except LeaklabError as error:
        raise LeaklabError(f"{file.name} cannot be opened: {error.clause}") from error


def import_result(file: File) -> Result:
    result, outcome = take_in(file)
    if outcome:
        log.warning("%s", outcome)
    return result


def take_in(file: File) -> tuple[Result, str]:
    """Import a result, and say what became of it if it was here already. Of two copies, the fuller one stays."""
    result, store = unpack_result(file), open_store()
    stored = store.get(result.key)
    if stored and (_is_full(stored) or not _is_full(result)):
        return stored, f"{file.name} holds nothing more than the result that is here already, which stays as it is."
    store.save(result)
    return result, f"{file.name} added its records to the result that was here without them." if stored else ""


def _is_full(result: Result) -> bool:
    return holds_records(result) or (result.spec.is_own and bool(result.weights))


def delete_result(key: str) -> None:
    copies = list(open_store().copies(key))
    yours = [entry for entry in copies if not entry.bundled]
    if not yours:
        why = "is bundled with Leaklab, so it stays" if copies else "is not among yours; `leaklab results` lists them"
        raise LeaklabError(f"The result {key!r} {why}.")
    for entry in yours:
        with writing(entry.path):
            entry.path.unlink()
    shutil.rmtree(checkpoint_folder(key), ignore_errors=True)
    spec, current = yours[0].spec, yours[0].provenance.revision == yours[0].spec.revision
    for job in jobs.jobs_of(spec):  # A job of another revision is for another result.
        if (made := job.status().key) == key or (made is None and (job == jobs.Job.of(spec)) == current):
            job.remove()
    _release(spec)


def delete_job(job: jobs.Job) -> None:
    """Delete a job that has ended and, if nothing else needs it, the data that was uploaded for it."""
    spec = job.spec
    job.remove()
    _release(spec)


def _release(spec: Spec) -> None:
    """Remove what a run of a user's data has left, since checkpoints too may hold records."""
    if not spec.is_own:
        return
    if all(job.status().key for job in jobs.jobs_of(spec)):
        with suppress(LeaklabError):  # Without its model, the run has no key.
            for key in Identity.of(spec).keys_so_far(spec):
                shutil.rmtree(checkpoint_folder(key), ignore_errors=True)
    kept.release(spec.dataset)
