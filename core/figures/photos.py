"""Originals beside what the server rebuilt."""

from collections.abc import Mapping, Sequence

from ..data.photos import PHOTOS, SIZES
from ..specs import CUTS, Result
from .html import Html, picture, tag


def sizes(result: Result) -> list[int]:
    """The sizes at which the result holds pictures, largest first."""
    return [size for size in reversed(SIZES) if any(name.endswith(f"-{size}") for name in result.images)]


def _grid(rows: Mapping[str, Sequence[Html]]) -> Html:
    cells = [cell for label, row in rows.items() for cell in (tag("div", "ll-side", label), *row)]
    return tag("div", "ll-gallery", *cells, style=f"--across:{len(next(iter(rows.values())))}")


def gallery(result: Result, label: str, size: int, count: int = 4) -> Html:
    """The result's first pictures, over their reconstructions of that label."""
    names = [name.removeprefix("original/") for name in result.images if name.startswith("original/")]
    names = [name for name in names if name.endswith(f"-{size}")][:count]

    def row(folder: str, state: str) -> list[Html]:
        titles = (PHOTOS.get(name.rpartition("-")[0], "A digit") for name in names)
        return [
            picture(result.images[f"{folder}/{name}"], f"{title}, {state}")
            for name, title in zip(names, titles, strict=True)
        ]

    return _grid({"Original": row("original", "original"), "Rebuilt": row(label, "as the server rebuilt it")})


def own_photo(images: Mapping[str, bytes], psnr: Mapping[str, float], cut: int) -> Html:
    def cell(label: int | str, size: int) -> Html:
        key = f"{label}-{size}"
        caption = f"Cut {label}: {psnr[key]:.1f} dB" if key in psnr else "Your photo"
        image = picture(images[key], f"{caption}, at {size} pixels")
        return tag("figure", "ll-moving" * (label == cut), image, tag("figcaption", "", caption))

    return _grid({f"{size} pixels": [cell(label, size) for label in ("original", *CUTS)] for size in reversed(SIZES)})
