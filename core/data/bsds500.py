"""This module fetches the photos of BSDS500 once, and keeps them as the publisher's JPEG files."""

import io
import tarfile
from pathlib import Path, PurePosixPath

from ..base import paths
from ..base.errors import LeaklabError, cause
from ..base.files import write_atomically
from .downloads import NOT_DOWNLOADED, Announce, download

ARCHIVE = "BSR_bsds500.tgz"
URL = f"http://www.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/BSR/{ARCHIVE}"
INSIDE = PurePosixPath("BSR/BSDS500/data/images")
PARTS = {"train": 200, "val": 100, "test": 200}
SIDE = 321  # Every photo has this shorter side.


def _files(part: str) -> list[Path]:
    return sorted((paths.datasets() / "bsds500" / part).glob("*.jpg"))


def _is_whole() -> bool:
    return all(len(_files(part)) == count for part, count in PARTS.items())


def is_at_hand() -> bool:
    return _is_whole() or (paths.datasets() / ARCHIVE).exists()


def photo_files(announce: Announce) -> tuple[list[Path], list[Path]]:
    """Return the training and validation photos together, and the test photos."""
    if not _is_whole():
        try:
            placed = paths.datasets() / ARCHIVE
            _unpack(placed.read_bytes() if placed.exists() else download(URL, "Downloading BSDS500", announce))
        except (*NOT_DOWNLOADED, tarfile.TarError) as error:
            raise LeaklabError(
                f"BSDS500 could not be fetched ({cause(error)}); get it from {URL} and put that file in "
                f"{paths.datasets()}."
            ) from error
    return _files("train") + _files("val"), _files("test")


def _unpack(packed: bytes) -> None:
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            wanted = path.parent in (INSIDE / part for part in PARTS) and path.match("[0-9]*.jpg")
            if wanted and (file := archive.extractfile(member)):
                write_atomically(paths.datasets() / "bsds500" / path.parent.name / path.name, file.read())
    if not _is_whole():
        raise ValueError(f"its folders do not hold the {sum(PARTS.values())} photos")
