"""This module writes a release, its transform and its report together, so that two runs' files never mix."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from filelock import FileLock
from safetensors import safe_open

from ...base import paths
from ...base.files import Draft, drafting, writing
from ...base.outputs import Output, claim, is_among, sha256_of
from ..transform import SUFFIX, Transform
from .embeddings import Embeddings
from .writing import WRITERS, write_vectors

COMMAND, SUFFIXES, REPORTS = "protect", tuple(WRITERS), (".html", ".htm")
Reporter = Callable[[str | None], str]  # It makes the report's HTML from the release's SHA-256, or from None.


def transform_path(output: Path) -> Path:
    return output.with_suffix(SUFFIX)


def id_of_release(transform: Path) -> str | None:
    """Return the name of the id that a transform's release was written with, which later rows have too."""
    with safe_open(transform, "numpy") as file:
        return (file.metadata() or {}).get("id") or None


def write_later_rows(output: Output, given: Embeddings, pieces: Iterable[np.ndarray]) -> None:
    with output.writing() as file:
        write_vectors(file, output.path.suffix.lower(), given, pieces)


@dataclass(frozen=True)
class Release:
    """A release is the set of files that one run of `protect` writes.

        files = Release.claim(output, report, inputs=[table, embeddings], force=force)  # before any long work
        aside = files.write(given, pieces, transform, html) if met else files.write_only_report(html)

    Either path may be None. Every file is drafted whole before any is placed, so a run that fails changes nothing.
    The earlier run's files then all move into a folder beside the output, before the first new one appears. That
    folder is deleted if all of them were replaced. Otherwise it stays, and the call returns it: tell the user.
    """

    vectors: Output | None
    transform: Output | None
    report: Output | None
    inputs: Sequence[object]

    @classmethod
    def claim(cls, output: Path | None, report: Path | None, *, inputs: Sequence[object], force: bool = False) -> Self:
        """Refuse a wrong suffix, an input, and without `force` any file that `protect` did not write."""

        def claimed(path: Path | None, *suffixes: str) -> Output | None:
            return claim(path, COMMAND, *suffixes, force=force, inputs=inputs) if path else None

        vectors = claimed(output, *SUFFIXES)
        return cls(vectors, claimed(output and transform_path(output)), claimed(report, *REPORTS), inputs)

    def write(
        self, given: Embeddings, pieces: Iterable[np.ndarray], transform: Transform, html: Reporter
    ) -> Path | None:
        """Write the protected `pieces`, which are the rows of `given` in order, with their transform and report."""
        if not (self.vectors and self.transform):
            return self.write_only_report(html)
        suffix = self.vectors.path.suffix
        with drafting(self.vectors.path) as vectors, drafting(self.transform.path, private=True) as defence:
            write_vectors(vectors.file, suffix.lower(), given, pieces)
            defence.file.write(transform.to_bytes({"suffix": suffix, "sha256": vectors.sha256, "id": given.person}))
            return self._publish({self.transform: defence, self.vectors: vectors}, html, vectors.sha256)

    def write_only_report(self, html: Reporter) -> Path | None:
        """Write the report of a run that has no release. An earlier release moves aside, and is not deleted."""
        return self._publish({}, html, None)

    def _publish(self, drafts: dict[Output, Draft], html: Reporter, sha256: str | None) -> Path | None:
        """Place the drafts with the report. The release comes last, so where it lies, the others do too."""
        with ExitStack() as stack:
            if self.report:
                drafts = {self.report: stack.enter_context(drafting(self.report.path)), **drafts}
                drafts[self.report].file.write(html(sha256).encode())
            for draft in drafts.values():
                draft.finish()
            with suppress(OSError):  # Two runs take turns, unless the home folder is read-only.
                stack.enter_context(FileLock(paths.home() / "written" / "release.lock"))
            aside = self._move_aside(earlier := self._earlier())
            for output, draft in drafts.items():
                output.place(draft)
        if aside and set(earlier) <= {output.path for output in drafts}:
            shutil.rmtree(aside)
            return None
        return aside

    def _earlier(self) -> list[Path]:
        """Return the files of the earlier release of this name, in any format, with the release first."""
        for output in filter(None, (self.vectors, self.transform, self.report)):
            output.check()  # Someone may have saved a file there during the search.
        if not (self.vectors and self.transform):
            return []
        named = self.vectors.path
        others = [path for suffix in SUFFIXES if (path := named.with_suffix(suffix)) != named and self._is_ours(path)]
        files = [path for path in (named, *others, self.transform.path) if path.exists()]
        return files and files + self._reports_of(files[0])

    def _reports_of(self, release: Path) -> list[Path]:
        """Return the report that this run replaces or, if it writes none, those beside the release that are of it."""
        if self.report:
            return [self.report.path] if self.report.path.exists() else []
        ours = [path for path in release.parent.iterdir() if path.suffix.lower() in REPORTS and self._is_ours(path)]
        return [path for path in ours if sha256_of(release).encode() in path.read_bytes()]

    def _is_ours(self, path: Path) -> bool:
        return Output(path, COMMAND).is_ours() and not is_among(path, self.inputs)

    def _move_aside(self, files: list[Path]) -> Path | None:
        if not (files and self.vectors):
            return None
        with writing(named := self.vectors.path):
            folder = Path(tempfile.mkdtemp(prefix=f"{named.stem}.earlier-", dir=named.parent))
            for path in files:
                shutil.move(path, folder)
        return folder
