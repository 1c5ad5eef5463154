"""This module holds the image datasets, as squares of RGB bytes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..base.errors import LeaklabError
from . import bsds500
from .cifar10 import read_cifar10
from .downloads import Announce, silent
from .photos import read_photo, square

SIZE = 32  # The networks that Leaklab trains take this side,
PHOTO_SIZE = 224  # and the pretrained ones take this.
CLASSES = 10
DIGITS_TEST = 500


@dataclass(frozen=True)
class ImageSet:
    x_train: np.ndarray  # (images, side, side, 3), uint8
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray
    group: tuple[int, ...]  # the classes that count as positive where an attack or a defence needs two groups
    mirrors: bool  # whether a mirrored image keeps its class
    classes: int = CLASSES
    shown: int = 0  # of a user's own test images, how many they asked to keep in the result
    encoder: Callable[[], Any] | None = None  # It returns a user's own network, as a `CutNetwork`.

    def first(self, train: int, test: int) -> "ImageSet":
        return replace(
            self,
            x_train=self.x_train[:train],
            y_train=self.y_train[:train],
            x_test=self.x_test[:test],
            y_test=self.y_test[:test],
        )

    def beyond(self, train: int, test: int, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Return at most `most` of the images that `first` leaves out, and their labels."""

        def left(of_train: np.ndarray, of_test: np.ndarray) -> np.ndarray:
            return np.concatenate([of_train[train:][:most], of_test[test:][:most]])[:most]

        return left(self.x_train, self.x_test), left(self.y_train, self.y_test)

    def arrays(self) -> list[np.ndarray]:
        return [self.x_train, self.y_train, self.x_test, self.y_test]


def load_images(name: str, announce: Announce = silent) -> ImageSet:
    if name == "digits":
        return _digits()
    if name == "bsds500":
        return _bsds500(announce)
    x_train, y_train, x_test, y_test = read_cifar10(announce)
    return ImageSet(x_train, y_train, x_test, y_test, group=(0, 1, 8, 9), mirrors=True)  # The group is the vehicles.


def _bsds500(announce: Announce) -> ImageSet:
    """Load the photos of BSDS500, which have no classes.

    Those to learn from keep their size, so that an attacker can cut parts from them.
    """
    train, test = bsds500.photo_files(announce)
    x_train, x_test = _squares(train, bsds500.SIDE), _squares(test, PHOTO_SIZE)
    return ImageSet(x_train, np.zeros(len(train), int), x_test, np.zeros(len(test), int), (), True, classes=1)


def _squares(files: list[Path], side: int) -> np.ndarray:
    squares = []
    for file in files:
        try:
            squares.append(square(read_photo(file.read_bytes()), side))
        except LeaklabError as error:
            raise LeaklabError(f"{file} is damaged; delete it to have it downloaded.") from error
    return np.stack(squares)


def _digits() -> ImageSet:
    from sklearn.datasets import load_digits

    digits = load_digits()
    order = np.random.default_rng(0).permutation(len(digits.target))  # the set comes sorted by writer
    small = np.round(digits.images[order] * 255 / 16).astype(np.uint8)
    scaled = (Image.fromarray(image).resize((SIZE, SIZE), Image.Resampling.BILINEAR) for image in small)
    x = np.stack([np.asarray(image.convert("RGB")) for image in scaled])
    y = digits.target[order].astype(np.int64)
    return ImageSet(x[DIGITS_TEST:], y[DIGITS_TEST:], x[:DIGITS_TEST], y[:DIGITS_TEST], (5, 6, 7, 8, 9), mirrors=False)
