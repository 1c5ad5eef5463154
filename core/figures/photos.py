"""Originals beside what the server rebuilt."""

from collections.abc import Mapping, Sequence

from ..data.photos import OWN_PICTURE, PHOTOS, SIZES
from ..specs import CUTS, Result
from .html import Html, picture, tag

ACROSS = 4


def sizes(result: Result) -> list[int]:
    """The sizes at which the result holds pictures, largest first."""
    return [size for size in reversed(SIZES) if any(name.endswith(f"-{size}") for name in result.images)]


def has_own(result: Result) -> bool:
    return any(name.startswith(f"original/{OWN_PICTURE}") for name in result.images)


def _grid(rows: Mapping[str, Sequence[Html]]) -> Html:
    cells = [cell for label, row in rows.items() for cell in (tag("div", "ll-side", label), *row)]
    return tag("div", "ll-gallery", *cells, style=f"--across:{len(next(iter(rows.values())))}")


def _pairs(result: Result, label: str, size: int) -> list[tuple[Html, Html]]:
    """Each of the result's pictures, and its reconstruction of that label."""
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
    """Two pictures in one row, each beside its reconstruction."""
    cells = (
        tag("figure", "", image, tag("figcaption", "", caption))
        for pair in _pairs(result, label, sizes(result)[0])[first : first + 2]
        for image, caption in zip(pair, ("Original", "Rebuilt"), strict=True)
    )
    return tag("div", "ll-gallery ll-strip", *cells)


def own_photo(images: Mapping[str, bytes], psnr: Mapping[str, float], cut: int) -> Html:
    def cell(label: int | str, size: int) -> Html:
        key = f"{label}-{size}"
        caption = f"Cut {label}: {psnr[key]:.1f} dB" if key in psnr else "Your photo"
        image = picture(images[key], f"{caption}, at {size} pixels")
        return tag("figure", "ll-moving" * (label == cut), image, tag("figcaption", "", caption))

    return _grid({f"{size} pixels": [cell(label, size) for label in ("original", *CUTS)] for size in reversed(SIZES)})
