"""This module holds a user's images: a folder or a zip with one subfolder a class.

A zip is read in place, and never unpacked.
"""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from ...errors import LeaklabError
from ...work import Progress
from ..images import SIZE, ImageSet
from ..photos import MOST_MEGABYTES, read_photo, square
from .limits import FEWEST_IMAGES, MOST_CLASSES, MOST_ZIP_ENTRIES, MOST_ZIP_MEGABYTES, File, check_size

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"}
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
TEST_SHARE = 0.25


@dataclass(frozen=True)
class Picture:
    parts: tuple[str, ...]  # of its path
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class ImageFolder:
    """This class holds the pictures that were found, none of them opened yet."""

    name: str
    pictures: list[Picture]
    labels: np.ndarray

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1


def open_image_folder(source: File | Path) -> ImageFolder:
    name = source.name if isinstance(source, File) else source.resolve().name
    listed = _in_folder(source) if isinstance(source, Path) and source.is_dir() else _in_zip(source)
    pictures = sorted(filter(_is_picture, listed), key=lambda picture: picture.parts)
    if len(pictures) < FEWEST_IMAGES:
        raise LeaklabError(f"{name} has too few images: {len(pictures)}, and {FEWEST_IMAGES} are needed.")
    if max(picture.size for picture in pictures) > MOST_MEGABYTES * 10**6:
        raise LeaklabError(f"{name} holds an image past the limit of {MOST_MEGABYTES} MB; make it smaller.")
    classes, labels = np.unique(_classes(name, [picture.parts for picture in pictures]), return_inverse=True)
    if len(classes) > MOST_CLASSES:
        raise LeaklabError(f"{name} has {len(classes):,} subfolders, and the limit is {MOST_CLASSES} classes.")
    return ImageFolder(name, pictures, labels.astype(np.int64))


def _in_folder(folder: Path) -> list[Picture]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return [Picture(path.relative_to(folder).parts, path.stat().st_size, path.read_bytes) for path in files]


def _in_zip(source: File | Path) -> list[Picture]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.content) if isinstance(source, File) else source)
    except zipfile.BadZipFile as error:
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
        if not entry.is_dir()
    ]


def _is_picture(file: Picture) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in file.parts)
    return not hidden and PurePosixPath(*file.parts).suffix.lower() in SUFFIXES


def _classes(name: str, paths: list[tuple[str, ...]]) -> list[str]:
    """Return the first folder in which the paths differ, past a division into training and test images."""
    for depth in range(min(map(len, paths)) - 1):
        folders = [parts[depth].strip().casefold() for parts in paths]
        if len(set(folders)) > 1 and not set(folders) <= SPLITS:
            return folders
    raise LeaklabError(f"{name} needs two or more subfolders, one for each class, and no image outside them.")


def draw_images(folder: ImageFolder, train: int, test: int, seed: int, shown: int, progress: Progress) -> ImageSet:
    """Draw at most that many images at random, and open only those."""
    order = np.random.default_rng(seed).permutation(len(folder.pictures))
    tested = min(test, round(TEST_SHARE * len(order)))
    order = order[: tested + train]
    x = np.stack([_pixels(folder.name, folder.pictures[index]) for index, _ in progress.each(order.tolist())])
    y, group = folder.labels[order], tuple(range(folder.classes // 2, folder.classes))
    return ImageSet(x[tested:], y[tested:], x[:tested], y[:tested], group, False, folder.classes, shown)


def _pixels(name: str, picture: Picture) -> np.ndarray:
    try:
        return square(read_photo(picture.read(), least=8 * SIZE), SIZE)
    except (LeaklabError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise LeaklabError(
            f"{'/'.join(picture.parts)} in {name} is damaged, locked or of more than 64 million pixels; remove it."
        ) from error
