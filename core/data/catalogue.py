"""This module holds the datasets that a spec can name, and the hashes of their contents."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..base.outputs import sha256_of
from ..base.paths import table_path
from ..results import Origin
from . import bsds500, cifar10
from .downloads import Announce, silent
from .images import ImageSet, load_images
from .texts import PUBLIC, Texts, load_texts

if TYPE_CHECKING:
    from .tables import Table


@dataclass(frozen=True)
class Dataset:
    title: str
    rows: int  # or training images
    credit: str
    groups: str = ""  # the two groups of classes, for images
    bundled: bool = True  # whether its records may be part of Leaklab
    classes: tuple[str, ...] = ()  # These are the names of the images' classes.


CENSUS = "the US Census Bureau; the task by Frances Ding, Moritz Hardt, John Miller and Ludwig Schmidt (2021)"
ACS_ROWS = 100_000  # the person file decides; this is for time estimates
DATASETS = {
    "adult": Dataset("Adult", 48_842, "Barry Becker and Ronny Kohavi (1996), CC BY 4.0"),
    "german": Dataset("German Credit", 1000, "Hans Hofmann (1994), CC BY 4.0"),
    "heart": Dataset(
        "Heart Disease",
        303,
        "Andras Janosi, William Steinbrunn, Matthias Pfisterer and Robert Detrano (1989), CC BY 4.0",
    ),
    "acs_employment": Dataset("ACS Employment", ACS_ROWS, CENSUS, bundled=False),
    "acs_public_coverage": Dataset("ACS Public Coverage", ACS_ROWS, CENSUS, bundled=False),
    "acs_income_poverty": Dataset("ACS Income-to-Poverty", ACS_ROWS, CENSUS, bundled=False),
    "acs_health_insurance": Dataset("ACS Health Insurance", ACS_ROWS, CENSUS, bundled=False),
    "credit": Dataset("Default Credit", 30_000, "I-Cheng Yeh and Che-hui Lien (2009), CC BY 4.0"),
    "student": Dataset("Student Performance", 649, "Paulo Cortez and Alice Silva (2008), CC BY 4.0"),
    "bank": Dataset("Bank Marketing", 40_004, "Sérgio Moro, Paulo Cortez and Paulo Rita (2014), CC BY 4.0"),
    "loan": Dataset(
        "Bank Personal Loan", 5000, "Galit Shmueli, Peter Bruce and co-authors, for their textbook", bundled=False
    ),
    "diabetes": Dataset(
        "Diabetes",
        768,
        "the US National Institute of Diabetes and Digestive and Kidney Diseases; Smith and others (1988)",
        bundled=False,
    ),
    "hospital": Dataset(
        "Hospital Readmission",
        101_766,
        "John Clore, Krzysztof Cios, Jon DeShazo and Beata Strack (2014), CC BY 4.0",
        bundled=False,
    ),
    "cifar10": Dataset(
        "CIFAR-10",
        50_000,
        "Alex Krizhevsky, Vinod Nair and Geoffrey Hinton (2009)",
        "vehicle or animal",
        bundled=False,
        classes=("plane", "car", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"),
    ),
    "digits": Dataset(
        "Digits",
        1297,
        "Ethem Alpaydin and Cenk Kaynak (1998), through scikit-learn",
        "0–4 or 5–9",
        classes=("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
    ),
    "bsds500": Dataset(
        "BSDS500", 300, "Pablo Arbeláez, Michael Maire, Charless Fowlkes and Jitendra Malik (2011)", bundled=False
    ),
    PUBLIC: Dataset(
        "Banking77",
        13_083,
        "Iñigo Casanueva, Tadas Temčinas, Daniela Gerz, Matthew Henderson and Ivan Vulić (2020), CC BY 4.0",
    ),
}
IMAGE_DATASETS = ("cifar10", "digits", "bsds500")


def describe(name: str, origin: Origin | None = None) -> Dataset:
    """Return a dataset of the catalogue, or a user's own. The title of that is theirs, and may hold any text."""
    if name in DATASETS:
        return DATASETS[name]
    title, rows = (origin.name, origin.used) if origin else ("Your data", ACS_ROWS)
    return Dataset(title, rows, "", "the classes' first half or second", bundled=False)


def load_dataset(name: str, acs_year: int = 0) -> "Table | ImageSet | Texts":
    from .tables import load_table  # The modules for tables import pandas, which a page does without.

    if name == PUBLIC:
        return load_texts()
    return load_images(name) if name in IMAGE_DATASETS else load_table(name, acs_year)


def downloads(name: str, acs_year: int = 0) -> list[str]:
    """Name what has to be downloaded before the dataset can be read."""
    from . import acs
    from .sources import SOURCES

    if name in SOURCES and not SOURCES[name].path.exists():
        return [SOURCES[name].about]
    if name in acs.TASKS and not (acs_year in acs.person_files() if acs_year else acs.person_files()):
        return ["the survey from the US Census Bureau"]
    if name == "bsds500" and not bsds500.is_at_hand():
        return ["the photos of BSDS500"]
    return ["CIFAR-10 (170 MB)"] if name == "cifar10" and not cifar10.is_at_hand() else []


def hash_dataset(name: str, announce: Announce = silent, acs_year: int = 0) -> str:
    if name == "bsds500":  # Its files are hashed, since two JPEG libraries may give other pixels.
        files = (file for part in bsds500.photo_files(announce) for file in part)
        return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    if name in IMAGE_DATASETS:
        digest = hashlib.sha256()  # The pixels are hashed, since two .npz files of the same arrays differ.
        for array in load_images(name, announce).arrays():
            digest.update(array.tobytes())
        return digest.hexdigest()
    path = table_path(name)
    if not DATASETS[name].bundled:
        from .acs import person_file
        from .sources import SOURCES

        path = SOURCES[name].fetch(announce) if name in SOURCES else person_file(acs_year, announce)[1]
    return sha256_of(path)
