"""This module holds a user's images: a folder or a zip with one subfolder a class.

A zip is read in place, and never unpacked.
"""

import hashlib
import io
import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ...base.errors import LeaklabError
from ...base.progress import Progress
from ..images import SIZE, ImageSet
from ..photos import MOST_MEGABYTES, Photo, Span, extent, open_photo, scale, square, viewable
from .folders import NEARLY_ALL, find_classes
from .limits import FEWEST_IMAGES, MOST_CLASSES, MOST_ZIP_ENTRIES, MOST_ZIP_MEGABYTES, File, check_size, file_sha256

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}
LITTER = {"thumbs.db", "desktop.ini"}
TEST_SHARE = 0.25
LEAST_CONTRAST = 16  # of 255


@dataclass(frozen=True)
class Picture:
    parts: tuple[str, ...]  # of its path
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class ImageFolder:
    """This class holds the pictures that were found, none of them opened yet."""

    source: File | Path
    name: str
    pictures: list[Picture]
    labels: np.ndarray
    class_names: list[str]
    others: list[str]  # the paths of the files that are no images
    level: str | None = None  # of the folders that hold the classes, if the user has said

    @property
    def classes(self) -> int:
        return len(self.class_names)

    @property
    def skipped(self) -> str:
        """Name a file that is no image. Only its owner is told, since a file's name may be a person's."""
        more = f", like {len(self.others) - 1:,} more" if len(self.others) > 1 else ""
        return f"Skipped {self.others[0]}{more}: it is in none of the formats of images." if self.others else ""

    def hashes(self) -> dict[str, Any]:
        """Return the field of `Origin` that names these bytes: a zip's SHA-256, or that of a folder's listing."""
        if isinstance(self.source, File):
            return {"table_sha256": self.source.sha256}
        if not self.source.is_dir():
            return {"table_sha256": file_sha256(self.source)}
        paths = sorted("/".join(picture.parts) for picture in self.pictures)
        listing = "".join(f"{file_sha256(self.source / path)}  {path}\n" for path in paths)
        return {"listing_sha256": hashlib.sha256(os.fsencode(listing)).hexdigest()}


def open_image_folder(source: File | Path, level: str | None = None, needs_classes: bool = True) -> ImageFolder:
    name = source.name if isinstance(source, File) else source.resolve().name
    listed = _in_folder(source) if isinstance(source, Path) and source.is_dir() else _in_zip(source)
    files = sorted(filter(_is_visible, listed), key=lambda file: file.parts)
    pictures = [file for file in files if _is_picture(file)]
    others = ["/".join(file.parts) for file in files if not _is_picture(file)]
    if len(pictures) < FEWEST_IMAGES:
        beside = f" (beside {len(others):,} in other formats, such as {others[0]})" if others else ""
        raise LeaklabError(f"{name} has too few images: {len(pictures)}{beside}, and {FEWEST_IMAGES} are needed.")
    if (largest := max(pictures, key=lambda picture: picture.size)).size > MOST_MEGABYTES * 10**6:
        path = "/".join(largest.parts)
        raise LeaklabError(f"{path} in {name} is past the limit of {MOST_MEGABYTES} MB an image; make it smaller.")
    if not needs_classes and len({each.parts[:-1] for each in pictures}) == 1:
        return ImageFolder(source, name, pictures, np.zeros(len(pictures), np.int64), [name], others)
    classes, labels = np.unique(find_classes(name, [each.parts for each in pictures], level), return_inverse=True)
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise LeaklabError(f"{name} must have 2 to {MOST_CLASSES} classes, and its subfolders make {len(classes):,}.")
    return ImageFolder(source, name, pictures, labels.astype(np.int64), classes.tolist(), others, level)


def _in_folder(folder: Path) -> list[Picture]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return [Picture(path.relative_to(folder).parts, path.stat().st_size, path.read_bytes) for path in files]


def _in_zip(source: File | Path) -> list[Picture]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.content) if isinstance(source, File) else source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise LeaklabError(f"{source.name} is not a whole zip file; give a folder of images, or its zip.") from error
    except OSError as error:
        raise LeaklabError(f"{source} cannot be read: {error.strerror}.") from error
    entries = archive.infolist()
    if len(entries) > MOST_ZIP_ENTRIES:
        raise LeaklabError(f"{source.name} has more than the limit of {MOST_ZIP_ENTRIES:,} entries; give a part of it.")
    check_size(f"{source.name}, unpacked,", sum(entry.file_size for entry in entries), MOST_ZIP_MEGABYTES)
    paths = [PurePosixPath(entry.filename.replace("\\", "/")) for entry in entries]
    if any(path.is_absolute() or ".." in path.parts for path in paths):
        raise LeaklabError(f"{source.name} has an entry that points outside its folder; zip the images again.")
    return [
        Picture(path.parts, entry.file_size, partial(archive.read, entry))
        for path, entry in zip(paths, entries, strict=True)
        if not entry.filename.endswith("/")
    ]


def _is_visible(file: Picture) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in file.parts)
    return bool(file.parts) and not hidden and file.parts[-1].lower() not in LITTER


def _is_picture(file: Picture) -> bool:
    return PurePosixPath(file.parts[-1]).suffix.lower() in SUFFIXES


def shorter_side(folder: ImageFolder, most: int) -> int:
    """Return the shorter side of the first image, or `most` if that is less."""
    photo = _opened(folder.name, folder.pictures[0], most)
    return min(most, *(photo.shape[:2] if isinstance(photo, np.ndarray) else photo.size))


def draw_images(
    folder: ImageFolder, train: int, test: int, seed: int, shown: int, progress: Progress, side: int = SIZE
) -> tuple[ImageSet, list[str]]:
    """Draw at most that many images at random, and open only those. Notes on the reading come with them."""
    order = np.random.default_rng(seed).permutation(len(folder.pictures))
    tested = min(test, round(TEST_SHARE * len(order)))
    order = order[: tested + train]
    x, notes = _pixels(folder.name, [folder.pictures[index] for index in order], progress, side)
    _check_contrast(folder.name, x)
    if folder.others:
        notes.append(f"Files that are no images were left out: {len(folder.others):,}.")
    y, group = folder.labels[order], tuple(range(folder.classes // 2, folder.classes))
    return ImageSet(x[tested:], y[tested:], x[:tested], y[:tested], group, False, folder.classes, shown), notes


def _pixels(name: str, pictures: list[Picture], progress: Progress, side: int) -> tuple[np.ndarray, list[str]]:
    """Read the images' pixels. Those of more than 8 bits are read twice, to share a scale on which dark stays dark."""
    x, notes = np.empty((len(pictures), side, side, 3), np.uint8), []
    deep: dict[str, dict[int, Span]] = defaultdict(dict)  # Whole numbers and floats have a scale each.
    for (place, picture), _ in progress.each(list(enumerate(pictures))):
        photo = _opened(name, picture, side)
        if isinstance(photo, np.ndarray):
            deep["f" if photo.dtype.kind == "f" else "i"][place] = extent(photo)
        else:
            x[place] = square(photo, side)
    for extents in deep.values():
        low, high = span = scale(list(extents.values()))
        notes.append(f"Images of more than 8 bits were scaled so that {low:g} is black and {high:g} is white.")
        for place in extents:
            x[place] = square(viewable(_opened(name, pictures[place], side), span), side)
    return x, notes


def _opened(name: str, picture: Picture, side: int) -> Photo:
    try:
        return open_photo(picture.read(), least=max(8 * SIZE, 2 * side))
    except (LeaklabError, OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise LeaklabError(
            f"{'/'.join(picture.parts)} in {name} is damaged, locked, of more than 64 million pixels or of a kind that "
            "cannot be read, such as a colour TIFF of floats; convert or remove it."
        ) from error


def _check_contrast(name: str, x: np.ndarray) -> None:
    """Any decoder rebuilds blank images perfectly, which would read as a total leak."""
    darkest, brightest = x.min(axis=(1, 2)).astype(int), x.max(axis=(1, 2)).astype(int)
    colour = np.median(darkest, axis=0)
    blank = np.maximum(brightest - colour, colour - darkest).max(axis=1) < LEAST_CONTRAST
    if blank.mean() > NEARLY_ALL:
        raise LeaklabError(
            f"The images in {name} read as blank, since {blank.sum():,} of the {len(x):,} used show one and the same "
            "colour; save them with their values spread from black to white."
        )
