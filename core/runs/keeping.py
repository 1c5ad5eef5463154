"""This module moves a result to another machine, and deletes it with everything that it left behind."""

import io
import shutil
import zipfile

from ..data.own.limits import File, check_size
from ..errors import LeaklabError
from ..files import remove_partial, writing
from ..results import Result, archive
from ..results.store import header_of, read_header
from ..spec import Spec
from ..studies import SCHEMAS, open_store, without_records
from . import jobs
from .runner import checkpoint_folder

MOST_MEGABYTES = 500  # of an imported result, unpacked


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
    """A result that is here already stays as it is, since an export may hold less."""
    result, store = unpack_result(file), open_store()
    if stored := store.get(result.key):
        return stored
    store.save(result)
    return result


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
    delete_job(yours[0].spec)


def delete_job(spec: Spec) -> None:
    """Delete a job's folder and, unless another job still needs it, the uploaded data with its checkpoints."""
    jobs.Job.of(spec).remove()
    if spec.is_own and not any(job.spec.dataset == spec.dataset for job in jobs.running()):
        from ..data.own.uploads import upload_path  # which imports pandas
        from .identity import Identity

        shutil.rmtree(checkpoint_folder(Identity.of(spec).key), ignore_errors=True)
        with writing(upload_path(spec.dataset)):
            upload_path(spec.dataset).unlink(missing_ok=True)
        remove_partial(upload_path(spec.dataset))
