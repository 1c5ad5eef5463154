"""Results on disk: the bundled ones, and the user's own."""

import logging
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from .. import archive, paths
from ..errors import LeaklabError, unknown
from ..specs import CASE, FORMAT, PRESETS, SPECS, Provenance, Result, Spec, make_spec, options, spec_type

BUNDLED = paths.ASSETS / "results"
SUPERSEDED = paths.ASSETS / "superseded"  # what earlier releases bundled: not listed, but a key still opens it
DAMAGE = (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """A stored result, known by its header alone."""

    path: Path
    key: str
    spec: Spec
    provenance: Provenance

    @property
    def bundled(self) -> bool:
        return self.path.parent == BUNDLED

    def load(self) -> Result:
        return _load(self)


class Store:
    """Reads several folders of results, and writes to the first."""

    def __init__(self, folders: Sequence[Path] | None = None) -> None:
        self.folders = list(folders or [paths.home() / "results", BUNDLED])

    def save(self, result: Result) -> None:
        header = {name: value for name, value in result.to_json().items() if name != "rows"}
        archive.write(self.folders[0] / f"{result.key}.zip", header, result)

    def get(self, key: str) -> Result | None:
        """The result with that key, unless there is none or it is damaged."""
        for folder in self.folders:
            if entry := _entry(folder / f"{key}.zip"):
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
        entries = {entry.key: entry for entry in map(_entry, files) if entry and _matches(entry.spec, where)}
        return sorted(entries.values(), key=_size_and_age, reverse=True)


def load(key: str) -> Result:
    """The bundled or stored result with that key."""
    result = Store().get(key) or Store([SUPERSEDED]).get(key)
    if result is None:
        raise LeaklabError(f"There is no result {key!r}; `leaklab results` lists them.")
    return result


def usual_first(entries: Sequence[Entry]) -> list[Entry]:
    """The paper's dataset first; within a dataset the largest preset, and within that the usual case."""

    def place(entry: Entry) -> list[float]:
        spec, kind = entry.spec, type(entry.spec)
        dataset, *others = (options(kind, name).index(getattr(spec, name)) for name in CASE if hasattr(spec, name))
        usual = spec.dataset == kind.model_fields["dataset"].default
        return [not usual, dataset, -PRESETS.index(spec.preset), *others, getattr(spec, "skew", 0)]

    return sorted(entries, key=place)


def _size_and_age(entry: Entry) -> tuple[int, str]:
    return PRESETS.index(entry.spec.preset), entry.provenance.created


def _matches(spec: Spec, where: Mapping[str, Any]) -> bool:
    def same(value: Any, wanted: Any) -> bool:
        if isinstance(value, tuple):
            return set(value) == set(wanted if isinstance(wanted, list | tuple) else [wanted])
        return bool(value == wanted)

    return all(hasattr(spec, name) and same(getattr(spec, name), wanted) for name, wanted in where.items())


def _entry(path: Path) -> Entry | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return _read_entry(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=20_000)
def _read_entry(path: Path, _modified: int, _size: int) -> Entry | None:
    try:
        header = archive.read_header(path)
        if header["provenance"]["format"] > FORMAT:
            raise LeaklabError("it was written by a newer Leaklab, so upgrade to open it.")
        provenance = Provenance.model_validate(header["provenance"])
        added = spec_type(header["study"]).earlier.get(provenance.revision, {})
        return Entry(path, header["key"], make_spec(header["study"], added | header["spec"]), provenance)
    except LeaklabError as error:
        log.warning("Skipped %s: %s", path, error)
    except DAMAGE as error:
        log.warning("Skipped %s: it is damaged (%s).", path, error)
    return None


@lru_cache(maxsize=128)
def _load(entry: Entry) -> Result:
    try:
        findings = archive.read(entry.path)
    except DAMAGE as error:
        raise LeaklabError(f"{entry.path} is damaged ({error}); run its spec again to replace it.") from error
    return Result(**vars(findings), key=entry.key, spec=entry.spec, provenance=entry.provenance)
