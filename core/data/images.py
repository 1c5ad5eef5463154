"""This module holds the image datasets, as 32 x 32 RGB bytes."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from .cifar10 import read_cifar10
from .downloads import Announce, silent

SIZE = 32
CLASSES = 10
DIGITS_TEST = 500


@dataclass(frozen=True)
class ImageSet:
    x_train: np.ndarray  # (images, 32, 32, 3), uint8
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray
    group: tuple[int, ...]  # the classes that count as positive where an attack or a defence needs two groups
    mirrors: bool  # whether a mirrored image keeps its class
    classes: int = CLASSES
    shown: int = 0  # of a user's own test images, how many they asked to keep in the result

    def first(self, train: int, test: int) -> "ImageSet":
        return replace(
            self,
            x_train=self.x_train[:train],
            y_train=self.y_train[:train],
            x_test=self.x_test[:test],
            y_test=self.y_test[:test],
        )

    def beyond(self, train: int, test: int, most: int) -> np.ndarray:
        """Return at most `most` of the images that `first` leaves out."""
        return np.concatenate([self.x_train[train:][:most], self.x_test[test:][:most]])[:most]

    def arrays(self) -> list[np.ndarray]:
        return [self.x_train, self.y_train, self.x_test, self.y_test]


def load_images(name: str, announce: Announce = silent) -> ImageSet:
    if name == "digits":
        return _digits()
    x_train, y_train, x_test, y_test = read_cifar10(announce)
    return ImageSet(x_train, y_train, x_test, y_test, group=(0, 1, 8, 9), mirrors=True)  # The group is the vehicles.


def _digits() -> ImageSet:
    from sklearn.datasets import load_digits

    digits = load_digits()
    order = np.random.default_rng(0).permutation(len(digits.target))  # the set comes sorted by writer
    small = np.round(digits.images[order] * 255 / 16).astype(np.uint8)
    scaled = (Image.fromarray(image).resize((SIZE, SIZE), Image.Resampling.BILINEAR) for image in small)
    x = np.stack([np.asarray(image.convert("RGB")) for image in scaled])
    y = digits.target[order].astype(np.int64)
    return ImageSet(x[DIGITS_TEST:], y[DIGITS_TEST:], x[:DIGITS_TEST], y[:DIGITS_TEST], (5, 6, 7, 8, 9), mirrors=False)
