"""This module fetches CIFAR-10 once, and keeps it as one file of arrays."""

import io
import pickle
import tarfile
from pathlib import Path

import numpy as np
from filelock import FileLock

from ..base import paths
from ..base.errors import LeaklabError, cause
from ..base.files import remove_partial, write_atomically, writing
from ..results.archive import DAMAGE
from .downloads import NOT_DOWNLOADED, Announce, download, matches

ARCHIVE = "cifar-10-python.tar.gz"
URL = f"https://www.cs.toronto.edu/~kriz/{ARCHIVE}"
CHECKSUM = "md5:c58f30108f718f92721af3b95e74349a"
BATCHES = {"train": [f"data_batch_{number}" for number in range(1, 6)], "test": ["test_batch"]}


def cifar10_path() -> Path:
    return paths.datasets() / "cifar10.npz"


def is_at_hand() -> bool:
    return cifar10_path().exists() or cifar10_path().with_name(ARCHIVE).exists()


def read_cifar10(announce: Announce) -> list[np.ndarray]:
    """Return the training images and labels, and then the test images and labels."""
    path = cifar10_path()
    if not path.exists():
        with writing(path), FileLock(path.with_suffix(".lock")):
            if not path.exists():
                remove_partial(path)
                write_atomically(path, _as_arrays(_publishers_archive(path.with_name(ARCHIVE), announce)))
    try:
        with path.open("rb") as content, np.load(content) as file:
            return [file["x_train"], file["y_train"].astype(np.int64), file["x_test"], file["y_test"].astype(np.int64)]
    except DAMAGE as error:
        raise LeaklabError(f"{path} is damaged; delete it to have it downloaded.") from error


def _publishers_archive(placed: Path, announce: Announce) -> bytes:
    if placed.exists():
        if not matches(content := placed.read_bytes(), CHECKSUM):
            raise LeaklabError(f"{placed} is not the whole published file; get it again from {URL}, or delete it.")
        return content
    try:
        return download(URL, "Downloading CIFAR-10 (170 MB)", announce, CHECKSUM)
    except NOT_DOWNLOADED as error:
        raise LeaklabError(
            f"CIFAR-10 (170 MB) could not be downloaded ({cause(error)}); get it from {URL} and put that file, or "
            f"cifar10.npz, in {placed.parent}, or choose the dataset digits, which needs no download."
        ) from error


def _as_arrays(packed: bytes) -> bytes:
    """Read the archive's batches. They are pickles, so they are opened only after it has matched its checksum."""
    arrays, content = {}, io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        files = {Path(member.name).name: file.read() for member in archive if (file := archive.extractfile(member))}
    for part, names in BATCHES.items():
        batches = [pickle.loads(files[name], encoding="latin1") for name in names]
        pixels = np.vstack([batch["data"] for batch in batches]).reshape(-1, 3, 32, 32)
        arrays[f"x_{part}"] = np.ascontiguousarray(pixels.transpose(0, 2, 3, 1))
        arrays[f"y_{part}"] = np.concatenate([batch["labels"] for batch in batches])
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()
