"""The image datasets, as 32 x 32 RGB bytes."""

import contextlib
import io
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from filelock import FileLock
from PIL import Image

from .. import paths
from ..errors import LeaklabError
from ..files import write_atomically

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

    def arrays(self) -> list[np.ndarray]:
        return [self.x_train, self.y_train, self.x_test, self.y_test]


def load_images(name: str) -> ImageSet:
    return {"cifar10": _cifar10, "digits": _digits}[name]()


def _digits() -> ImageSet:
    from sklearn.datasets import load_digits

    digits = load_digits()
    order = np.random.default_rng(0).permutation(len(digits.target))  # the set comes sorted by writer
    small = np.round(digits.images[order] * 255 / 16).astype(np.uint8)
    scaled = (Image.fromarray(image).resize((SIZE, SIZE), Image.Resampling.BILINEAR) for image in small)
    x = np.stack([np.asarray(image.convert("RGB")) for image in scaled])
    y = digits.target[order].astype(np.int64)
    return ImageSet(x[DIGITS_TEST:], y[DIGITS_TEST:], x[:DIGITS_TEST], y[:DIGITS_TEST], (5, 6, 7, 8, 9), mirrors=False)


def cifar10_path() -> Path:
    return paths.datasets() / "cifar10.npz"


def _cifar10() -> ImageSet:
    path = cifar10_path()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _download_cifar10(path)
    with np.load(path) as file:
        x_train, x_test = file["x_train"], file["x_test"]
        y_train, y_test = file["y_train"].astype(np.int64), file["y_test"].astype(np.int64)
    return ImageSet(x_train, y_train, x_test, y_test, group=(0, 1, 8, 9), mirrors=True)  # the four vehicles


def _download_cifar10(path: Path) -> None:
    from torchvision.datasets import CIFAR10

    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder, contextlib.redirect_stdout(sys.stderr):
            train, test = (CIFAR10(folder, train=part, download=True) for part in (True, False))
    except (OSError, RuntimeError) as error:  # torchvision reports a failed checksum as a RuntimeError
        raise LeaklabError(
            f"CIFAR-10 (170 MB) could not be downloaded ({error}); put cifar10.npz in {path.parent}, "
            "or choose the dataset digits, which needs no download."
        ) from error
    content = io.BytesIO()
    np.savez(content, x_train=train.data, y_train=train.targets, x_test=test.data, y_test=test.targets)
    write_atomically(path, content.getvalue())
