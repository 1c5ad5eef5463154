"""The datasets and model files that a spec can name, and the hashes of their contents."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from .. import paths
from ..errors import LeaklabError


@dataclass(frozen=True)
class Dataset:
    title: str
    rows: int  # or training images
    credit: str
    groups: str = ""  # the two groups of classes, for images


DATASETS = {
    "adult": Dataset("Adult", 48_842, "Barry Becker and Ronny Kohavi (1996), CC BY 4.0"),
    "german": Dataset("German Credit", 1000, "Hans Hofmann (1994), CC BY 4.0"),
    "heart": Dataset(
        "Heart Disease",
        303,
        "Andras Janosi, William Steinbrunn, Matthias Pfisterer and Robert Detrano (1989), CC BY 4.0",
    ),
    "cifar10": Dataset(
        "CIFAR-10", 50_000, "Alex Krizhevsky, Vinod Nair and Geoffrey Hinton (2009)", "vehicle or animal"
    ),
    "digits": Dataset("Digits", 1297, "Ethem Alpaydin and Cenk Kaynak (1998), through scikit-learn", "0–4 or 5–9"),
}
IMAGE_DATASETS = ("cifar10", "digits")
# The tabpfn package reads the architecture's version from the file's name.
MODEL_FILES = {"tabpfn-small": "tabpfn-v2.5-small.ckpt"}


def table_path(name: str) -> Path:
    return paths.ASSETS / "datasets" / f"{name}.csv.gz"


def model_path(name: str) -> Path:
    path = paths.ASSETS / "models" / MODEL_FILES[name]
    if not path.is_file():  # the package would take a missing file as a request to download its own weights
        raise LeaklabError(f"The model file {path} is missing; restore it from the repository.")
    return path


def hash_dataset(name: str) -> str:
    if name not in IMAGE_DATASETS:
        return hashlib.sha256(table_path(name).read_bytes()).hexdigest()
    from .images import load_images

    digest = hashlib.sha256()  # of the pixels, since two .npz files of the same arrays differ
    for array in load_images(name).arrays():
        digest.update(array.tobytes())
    return digest.hexdigest()


def hash_model(name: str | None) -> str | None:
    """None for a model that is trained in the run, and so has no file."""
    return hashlib.sha256(model_path(name).read_bytes()).hexdigest() if name in MODEL_FILES else None
