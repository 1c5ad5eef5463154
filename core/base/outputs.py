"""This module writes the files that a user names, and never over a file that the same command did not write.

The home folder notes the SHA-256 of what each command wrote at each path. A file that was edited since is the user's.
"""

import errno
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from . import paths
from .errors import LeaklabError
from .files import Draft, drafting, write_atomically, writing


@dataclass(frozen=True)
class Output:
    """An output is a path that a command may write. `claim` makes one."""

    path: Path
    command: str
    force: bool = False

    def is_ours(self) -> bool:
        """Return whether the file there is, byte for byte, what this command wrote."""
        try:
            return self.path.is_file() and self._note.exists() and sha256_of(self.path) in self._note.read_text()
        except OSError:
            return False

    def check(self) -> None:
        if not self.force and os.path.lexists(self.path) and not self.is_ours():
            raise LeaklabError(
                f"{self.path} exists, and is not as `{self.command}` wrote it; "
                "choose another name, or replace it with --force (force=True in Python)."
            )

    def write(self, content: bytes, private: bool = False) -> None:
        with self.writing(private) as file:
            file.write(content)

    @contextmanager
    def writing(self, private: bool = False) -> Iterator[BinaryIO]:
        """Yield a file that takes the path's place once it has been written whole."""
        with drafting(self.path, private) as draft:
            yield draft.file
            draft.finish()
            self.check()  # Someone may have saved a file there in the meantime.
            self.place(draft)

    def place(self, draft: Draft) -> None:
        """Note the draft as ours, and then put it in place. The digest before it stays noted, in case of a kill."""
        with suppress(LeaklabError, OSError):  # With a read-only home, the next run only has to be forced.
            before = self._note.read_text().split()[-1:] if self._note.exists() else []
            write_atomically(self._note, " ".join([*before, draft.sha256]).encode(), private=True)
        draft.place()

    @property
    def _note(self) -> Path:
        place = os.fsencode(self.path.parent.resolve() / self.path.name)
        return paths.home() / "written" / hashlib.sha256(self.command.encode() + b"\0" + place).hexdigest()


def claim(path: Path, command: str, *suffixes: str, force: bool = False, inputs: Iterable[object] = ()) -> Output:
    """Return the output at that path, or refuse it. Call this before any long work.

    `force` allows any file to be replaced except one of the `inputs`, by whatever name or link it is reached.
    """
    if suffixes and path.suffix.lower() not in suffixes:
        raise LeaklabError(f"The file to write must end in {' or '.join(suffixes)}, and {path} does not.")
    with writing(path):
        if path.is_dir():
            raise LeaklabError(f"{path} is a folder; give the name of the file to write.")
        if is_among(path, inputs):
            raise LeaklabError(f"{path} is one of the inputs, which are never overwritten; choose another name.")
        _check_folder(path)
    output = Output(path, command, force)
    output.check()
    return output


def is_among(path: Path, inputs: Iterable[object]) -> bool:
    files = (each for each in inputs if isinstance(each, Path) and each.exists())
    return path.exists() and any(map(path.samefile, files))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_folder(path: Path) -> None:
    folder = next(each for each in path.absolute().parents if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        code = errno.EACCES if folder.is_dir() else errno.ENOTDIR
        raise OSError(code, os.strerror(code))
