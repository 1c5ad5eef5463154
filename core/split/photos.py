"""This module draws originals beside what the server rebuilt."""

from collections.abc import Mapping, Sequence

from ..data.photos import PHOTOS, SIZES
from ..results import Result
from ..results.schema import OWN_PICTURE
from ..views.html import Html, picture, tag
from ..views.scene import Control

ACROSS = 4


def sizes(result: Result) -> list[int]:
    """Return the sizes at which the result holds pictures, largest first."""
    return [size for size in reversed(SIZES) if any(name.endswith(f"-{size}") for name in result.images)]


def size_control(result: Result) -> Control:
    """A user's own pictures, where the result holds any, are among the smallest."""
    sides, has_own = sizes(result), any(name.startswith(f"original/{OWN_PICTURE}") for name in result.images)
    return Control("Size", {side: f"{side} px" for side in sides}, sides[-1] if has_own else None)


def _grid(rows: Mapping[str, Sequence[Html]]) -> Html:
    cells = [cell for label, row in rows.items() for cell in (tag("div", "ll-side", label), *row)]
    return tag("div", "ll-gallery", *cells, style=f"--across:{len(next(iter(rows.values())))}")


def _pairs(result: Result, label: str, size: int) -> list[tuple[Html, Html]]:
    """Return each of the result's pictures, and its reconstruction of that label."""
    pairs = []
    for key, original in result.images.items():
        folder, _, name = key.partition("/")
        if folder == "original" and name.endswith(f"-{size}"):
            title = PHOTOS.get(name.rpartition("-")[0], "An image of the dataset")
            rebuilt = result.images[f"{label}/{name}"]
            pairs.append((picture(original, f"{title}, original"), picture(rebuilt, f"{title}, as rebuilt")))
    return pairs


def gallery(result: Result, label: str, size: int) -> Html:
    originals, rebuilt = zip(*_pairs(result, label, size)[:ACROSS], strict=True)
    return _grid({"Original": originals, "Rebuilt": rebuilt})


def strip(result: Result, label: str, first: int = 0) -> Html:
    """Draw two pictures in one row, each beside its reconstruction."""
    cells = (
        tag("figure", "", image, tag("figcaption", "", caption))
        for pair in _pairs(result, label, sizes(result)[0])[first : first + 2]
        for image, caption in zip(pair, ("Original", "Rebuilt"), strict=True)
    )
    return tag("div", "ll-gallery ll-strip", *cells)
