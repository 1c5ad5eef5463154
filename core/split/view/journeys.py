"""This module finds a result's pictures."""

import re
from dataclasses import dataclass, field

from ...data.photos import PHOTOS
from ...results import Result
from ...results.schema import OWN_PICTURE
from ..schema import AFTER, OWN_PHOTO
from .likeness import Likeness, compare


@dataclass(frozen=True)
class Journey:
    """A journey is one picture as it is, as it is sent, and as it is rebuilt."""

    title: str
    original: bytes
    sent: bytes | None  # Release 0.1.0 stored no picture of this.
    rebuilt: bytes
    stages: dict[int, bytes] = field(default_factory=dict)  # It came back so after the attack had seen so many images.

    @property
    def likeness(self) -> Likeness:
        return compare(self.original, self.rebuilt)


def sizes_by_photo(result: Result) -> dict[str, list[int]]:
    """Return the sizes at which the result holds each picture, the largest first."""
    sizes: dict[str, list[int]] = {}
    for key in result.images:
        if key.startswith("original/"):
            name, _, size = key.removeprefix("original/").rpartition("-")
            sizes[name] = sorted([*sizes.get(name, []), int(size)], reverse=True)
    return sizes


def title_of(name: str) -> str:
    if name == OWN_PHOTO:
        return "Your photo"
    if name.startswith(OWN_PICTURE):
        return f"Your image {name.removeprefix(OWN_PICTURE)}"
    return PHOTOS.get(name) or name.replace("_", " ").capitalize()


def journey(result: Result, name: str, size: int, label: str, position: object) -> Journey:
    """Return a picture's journey at one position, at its largest size if the result lacks the one asked for."""
    held = sizes_by_photo(result)[name]
    picture = f"{name}-{size if size in held else held[0]}"
    sent, rebuilt = result.images.get(f"sent-{position}/{picture}"), result.images[f"{label}-{position}/{picture}"]
    stage = re.compile(rf"{re.escape(label + AFTER)}(\d+)-{re.escape(f'{position}/{picture}')}")
    stages = {int(found[1]): image for key, image in result.images.items() if (found := stage.fullmatch(key))}
    return Journey(title_of(name), result.images[f"original/{picture}"], sent, rebuilt, dict(sorted(stages.items())))
