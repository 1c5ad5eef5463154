"""This module finds a result's pictures, and judges each reconstruction by that very picture."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...data.photos import PHOTOS
from ...results import Result
from ...results.schema import OWN_PICTURE
from ..schema import OWN_PHOTO

# A word holds from that correlation of edges up, with both pictures scaled down to at most that side. PSNR would call a
# blur of a smooth photo recognisable. A large photo is recognised long before its finest edges come back.
SMALL = 128  # pixels
LIKENESS = {
    "almost perfectly": (128, 0.985),
    "clearly": (128, 0.89),
    "recognisably": (128, 0.78),
    "roughly": (128, 0.2),
}
LARGE_LIKENESS = LIKENESS | {"clearly": (64, 0.9), "recognisably": (64, 0.72), "roughly": (16, 0.7)}


@dataclass(frozen=True)
class Likeness:
    psnr: float
    word: str  # It says how well the picture came back, and is empty if it did not.


@dataclass(frozen=True)
class Journey:
    """A journey is one picture as it is, as it is sent, and as it is rebuilt."""

    title: str
    original: bytes
    sent: bytes | None  # Release 0.1.0 stored no picture of this.
    rebuilt: bytes

    @property
    def likeness(self) -> Likeness:
        return compare(self.original, self.rebuilt)


def _grey_edges(picture: Image.Image, side: int) -> np.ndarray:
    side = min(picture.width, side)
    grey = np.asarray(picture.resize((side, side), Image.Resampling.LANCZOS)).mean(axis=2) / 255
    return np.concatenate([np.diff(grey, axis=axis).ravel() for axis in (0, 1)])


def compare(original: bytes, rebuilt: bytes) -> Likeness:
    first, second = (Image.open(io.BytesIO(content)).convert("RGB") for content in (original, rebuilt))
    error = max(np.square(np.asarray(first) / 255 - np.asarray(second) / 255).mean(), 1e-10)

    def correlation(side: int) -> float:
        ours, theirs = _grey_edges(first, side), _grey_edges(second, side)
        lengths = np.linalg.norm(ours) * np.linalg.norm(theirs)
        return float(ours @ theirs / lengths) if lengths else float(error < 1e-4)

    limits = LIKENESS if first.width <= SMALL else LARGE_LIKENESS
    word = next((word for word, (side, least) in limits.items() if correlation(side) >= least), "")
    return Likeness(float(-10 * np.log10(error)), word)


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
    return Journey(title_of(name), result.images[f"original/{picture}"], sent, rebuilt)
