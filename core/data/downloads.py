"""This module downloads a publisher's file through pooch, and reports how far it has come."""

import hashlib
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Announce = Callable[[str], object]  # It is told of each download before it starts, and as it goes on.
PATIENCE = 60  # A server may stay silent for this many seconds.
CHUNK = 2**16  # bytes
UNREADABLE = (OSError, ValueError, LookupError, StopIteration)  # scipy's ARFF reader raises the last at an early end.
NOT_DOWNLOADED = (*UNREADABLE, EOFError, zipfile.BadZipFile, zlib.error)


def silent(notice: str) -> None:
    """Tell nobody of a download."""


@dataclass
class Meter:
    """pooch takes this in place of a tqdm bar. It announces every twentieth of the file."""

    notice: str
    announce: Announce
    total: int = 0
    received: int = 0
    told: int = 0

    def update(self, count: int) -> None:
        self.received += count
        percent = 5 * (20 * self.received // self.total) if self.total else 0
        if self.told < percent < 100:
            self.told = percent
            self.announce(f"{self.notice}: {percent}%")

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        """There is nothing to close."""


def download(url: str, notice: str, announce: Announce, checksum: str | None = None) -> bytes:
    """Return the file's content. A checksum has pooch's form, `ALGORITHM:DIGEST`."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    announce(notice)
    downloader = pooch.HTTPDownloader(Meter(notice, announce), CHUNK, timeout=PATIENCE)
    with tempfile.TemporaryDirectory() as folder:
        return Path(pooch.retrieve(url, checksum, "download", folder, downloader=downloader)).read_bytes()


def matches(content: bytes, checksum: str) -> bool:
    algorithm, _, digest = checksum.partition(":")
    return hashlib.new(algorithm, content, usedforsecurity=False).hexdigest() == digest
