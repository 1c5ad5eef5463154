"""This module holds a user's data as a study takes it, and the copy of it that a background job needs."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...base import paths
from ...base.errors import LeaklabError
from ...base.spec import OWN
from ...results import Findings, Origin, archive
from ..groups import Group
from ..images import ImageSet
from ..tables import Column, Table
from ..texts import Corpus, Texts

KINDS = {Table: "table", ImageSet: "images", Texts: "texts", Corpus: "texts"}
LATER = ("sentences", "places", "ids", "codes", "groups", "shared", "fitted")


@dataclass(frozen=True)
class OwnData:
    content: Table | ImageSet | Texts
    origin: Origin

    @property
    def kind(self) -> str:
        return KINDS[type(self.content)]

    @property
    def has_function(self) -> bool:
        return self.content.encoder is not None

    def wrapped(self, wrap: Callable[[Any], Any]) -> "OwnData":
        """Return the same data with the user's function wrapped, if it holds one."""
        if self.content.encoder is None:
            return self
        return replace(self, content=replace(self.content, encoder=wrap(self.content.encoder)))

    @cached_property
    def name(self) -> str:
        """Name the data for a spec's `dataset`. The name follows what was read, and not how the file spelled it."""
        fields, arrays = _parts(self.content)
        text = json.dumps([fields, self.origin.rows, self.origin.usable], sort_keys=True, ensure_ascii=False)
        digest = hashlib.sha256(" ".join(text.casefold().split()).encode())
        if isinstance(self.content, Table):
            digest.update(json.dumps([column.name for column in self.content.columns]).encode())
        if isinstance(self.content, Texts):  # To a model, case and spacing matter.
            digest.update(text.encode())
        for array in arrays.values():
            digest.update(np.ascontiguousarray(array).data)
        return OWN + digest.hexdigest()[:24]


def _parts(content: Table | ImageSet | Texts) -> tuple[dict[str, object], dict[str, np.ndarray]]:
    # A field that came after format 1 counts only when it is set, so that the same data keeps its name.
    absent = {name for name in LATER if getattr(content, name, None) is None}
    held = {name: value for name, value in vars(content).items() if name not in ("encoder", "transform", *absent)}
    arrays = {name: value for name, value in held.items() if isinstance(value, np.ndarray)}
    fields = {name: value for name, value in held.items() if name not in arrays}
    return json.loads(json.dumps(fields, default=_as_dict)), arrays


def _as_dict(record: Any) -> dict[str, Any]:
    return {name: value for name, value in asdict(record).items() if value is not None}


def upload_path(name: str) -> Path:
    return paths.home() / "uploads" / f"{name}.zip"


def keep(own: OwnData) -> None:
    """Store only the rows and columns that the study uses, where only their owner can read them."""
    fields, arrays = _parts(own.content)
    archive.write(
        upload_path(own.name), own.origin.model_dump(), Findings(details=fields, weights=arrays), private=True
    )


def kept_origin(name: str) -> Origin | None:
    try:
        return Origin.model_validate(archive.read_header(upload_path(name)))
    except archive.DAMAGE:
        return None


def load_upload(name: str) -> OwnData:
    try:
        origin, kept = Origin.model_validate(archive.read_header(upload_path(name))), archive.read(upload_path(name))
    except FileNotFoundError:
        raise LeaklabError(f"The data {name} is not kept here; audit its file again.") from None
    except archive.DAMAGE:
        raise LeaklabError(f"{upload_path(name)} is damaged; upload its file again.") from None
    fields: dict[str, Any] = {
        key: tuple(each) if isinstance(each, list) else each for key, each in kept.details.items()
    }
    fields |= kept.weights
    if "groups" in fields:
        fields["groups"] = tuple(tuple(Group(**each) for each in groups) for groups in fields["groups"])
    if "texts" in fields:
        return OwnData((Corpus if "phrases" in fields else Texts)(**fields), origin)
    if "columns" not in fields:
        return OwnData(ImageSet(**fields), origin)
    *columns, outcome = (
        Column(**each | {"categories": tuple(each["categories"])}) for each in (*fields["columns"], fields["outcome"])
    )
    fields.update(columns=tuple(columns), outcome=outcome)
    return OwnData(Table(**fields), origin)
