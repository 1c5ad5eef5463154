"""Results on disk: the bundled ones, and the user's own."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any

from .. import archive, paths
from ..data.own.redaction import without_records
from ..errors import LeaklabError, unknown
from ..specs import CASE, FORMAT, PRESETS, SPECS, Provenance, Result, Spec, make_spec, options, spec_type

BUNDLED = paths.ASSETS / "results"
SUPERSEDED = paths.ASSETS / "superseded"  # what earlier releases bundled: not listed, but a key still opens it
log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Entry:
    """A stored result, known by its header alone. While its file is unchanged, it stays the same object."""

    path: Path
    key: str
    spec: Spec
    provenance: Provenance
    redacted: bool = False  # whether it opens without its owner's records

    @cached_property
    def bundled(self) -> bool:
        return self.path.parent == BUNDLED

    @cached_property
    def place(self) -> list[float]:
        """The paper's dataset first and a user's own last; within one the largest preset, and then the usual case."""
        spec, kind = self.spec, type(self.spec)
        if spec.is_own:
            return [2]
        dataset, *others = (options(kind, name).index(getattr(spec, name)) for name in CASE if hasattr(spec, name))
        usual = spec.dataset == kind.model_fields["dataset"].default
        return [not usual, dataset, -PRESETS.index(spec.preset), *others, getattr(spec, "skew", 0)]

    def load(self) -> Result:
        return _load(self)


class Store:
    """Reads several folders of results, and writes to the first."""

    def __init__(self, folders: Sequence[Path] | None = None, redacted: bool = False) -> None:
        self.folders, self.redacted = list(folders or [paths.home() / "results", BUNDLED]), redacted

    def path(self, key: str) -> Path:
        return self.folders[0] / f"{key}.zip"

    def save(self, result: Result) -> None:
        archive.write(self.path(result.key), header_of(result), result, private=result.spec.is_own)

    def skipped(self) -> list[str]:
        """For each file that is not listed, a sentence that names it and says why."""
        found = (self._entry(path) for folder in self.folders for path in sorted(folder.glob("*-*.zip")))
        return [each for each in found if isinstance(each, str)]

    def _entry(self, path: Path) -> Entry | str | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return _read_entry(path, self.redacted, status.st_mtime_ns, status.st_size)

    def get(self, key: str) -> Result | None:
        """The result with that key, unless there is none or it is damaged."""
        for folder in self.folders:
            if isinstance(entry := self._entry(folder / f"{key}.zip"), Entry):
                try:
                    return entry.load()
                except LeaklabError as error:
                    log.warning("%s", error)
        return None

    def find(self, study: str | None = None, where: Mapping[str, Any] | None = None) -> list[Entry]:
        """Results whose spec has the given values: the largest preset first, and within it the newest."""
        where = where or {}
        kinds = [spec_type(study)] if study else list(SPECS.values())
        fields = {name: None for kind in kinds for name in kind.model_fields}
        for name in where.keys() - fields.keys():
            raise unknown("setting", name, fields)
        files = (path for folder in self.folders for path in folder.glob(f"{study or '*'}-*.zip"))
        readable = (entry for entry in map(self._entry, files) if isinstance(entry, Entry))
        entries = {entry.key: entry for entry in readable if _matches(entry.spec, where)}
        return sorted(entries.values(), key=_size_and_age, reverse=True)


def load(key: str) -> Result:
    """The bundled or stored result with that key."""
    result = Store().get(key) or Store([SUPERSEDED]).get(key)
    if result:
        return result
    found = Store()._entry(Store().path(key))
    if isinstance(found, Entry):
        return found.load()  # which says that it is damaged
    raise LeaklabError(found or f"There is no result {key!r}; `leaklab results` lists them.")


def header_of(result: Result) -> dict[str, Any]:
    spec, provenance = (part.model_dump(mode="json") for part in (result.spec, result.provenance))
    return {"key": result.key, "study": result.study, "spec": spec, "provenance": provenance}


def read_header(file: Path | IO[bytes]) -> tuple[str, Spec, Provenance]:
    header = archive.read_header(file)
    if (written := header["provenance"]["format"]) > FORMAT:
        raise LeaklabError(
            f"It was written by a newer Leaklab, in format {written}, and this one reads {FORMAT}; upgrade to open it."
        )
    provenance, kind = Provenance.model_validate(header["provenance"]), spec_type(header["study"])
    if provenance.revision > kind.revision:
        raise LeaklabError("It was computed by a newer Leaklab, whose numbers mean otherwise; upgrade to open it.")
    if not re.fullmatch(rf"{kind.study}-[\w-]+", header["key"]):  # it becomes a file's name
        raise ValueError("its key is no name")
    return header["key"], make_spec(kind.study, kind.earlier.get(provenance.revision, {}) | header["spec"]), provenance


def usual_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.place)


def _size_and_age(entry: Entry) -> tuple[int, str]:
    return PRESETS.index(entry.spec.preset), entry.provenance.created


def _matches(spec: Spec, where: Mapping[str, Any]) -> bool:
    def same(value: Any, wanted: Any) -> bool:
        if isinstance(value, tuple):
            return set(value) == set(wanted if isinstance(wanted, list | tuple) else [wanted])
        return bool(value == wanted)

    return all(hasattr(spec, name) and same(getattr(spec, name), wanted) for name, wanted in where.items())


@lru_cache(maxsize=20_000)
def _read_entry(path: Path, redacted: bool, _modified: int, _size: int) -> Entry | str:
    try:
        return Entry(path, *read_header(path), redacted)
    except LeaklabError as error:
        reason = f"Skipped {path}: {error.clause}"
    except archive.DAMAGE:
        reason = f"Skipped {path}: it is damaged; run its spec again to replace it."
    log.warning("%s", reason)
    return reason


@lru_cache(maxsize=128)
def _load(entry: Entry) -> Result:
    try:
        findings = archive.read(entry.path)
    except archive.DAMAGE as error:
        raise LeaklabError(f"{entry.path} is damaged; run its spec again to replace it.") from error
    result = Result(**vars(findings), key=entry.key, spec=entry.spec, provenance=entry.provenance)
    return without_records(result) if entry.redacted else result
