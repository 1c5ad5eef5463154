"""The image datasets, as 32 x 32 RGB bytes."""

import contextlib
import io
import shutil
import socket
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from http.client import HTTPException
from pathlib import Path

import numpy as np
from filelock import FileLock
from PIL import Image

from .. import paths
from ..archive import DAMAGE
from ..errors import LeaklabError
from ..files import remove_partial, write_atomically, writing
from .models import cause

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
        with writing(path), FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _download_cifar10(path)
    try:
        with path.open("rb") as content, np.load(content) as file:
            x_train, x_test = file["x_train"], file["x_test"]
            y_train, y_test = file["y_train"].astype(np.int64), file["y_test"].astype(np.int64)
    except DAMAGE as error:
        raise LeaklabError(f"{path} is damaged; delete it to have it downloaded.") from error
    return ImageSet(x_train, y_train, x_test, y_test, group=(0, 1, 8, 9), mirrors=True)  # the four vehicles


def _download_cifar10(path: Path) -> None:
    from torchvision.datasets import CIFAR10

    folder = path.with_suffix(".download")  # always the same, so that what a killed download left is removed too
    try:
        with _socket_timeout(), contextlib.redirect_stdout(sys.stderr):
            train, test = (CIFAR10(folder, train=part, download=True) for part in (True, False))
    except (OSError, HTTPException, RuntimeError) as error:  # torchvision reports a failed checksum as the last
        raise LeaklabError(
            f"CIFAR-10 (170 MB) could not be downloaded ({cause(error)}); put cifar10.npz in {path.parent}, "
            "or choose the dataset digits, which needs no download."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    content = io.BytesIO()
    np.savez(content, x_train=train.data, y_train=train.targets, x_test=test.data, y_test=test.targets)
    remove_partial(path)
    write_atomically(path, content.getvalue())


@contextlib.contextmanager
def _socket_timeout() -> Iterator[None]:
    """torchvision takes no timeout, and would wait for a silent server forever."""
    from .downloads import PATIENCE  # which imports pandas

    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(PATIENCE)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)
