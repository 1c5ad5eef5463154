"""Made-up people and pictures, as a user would bring them."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from core.base.progress import Progress
from core.contract.auditing import Question
from core.data.own.sheet import Reading
from core.views.reading_notes import reading_notes
from core.workflows.reading import prepare_audit

MARKER = "Zq7marker"
ODD_NAMES = ("<script>alert(1)</script>", "![x](y)", "=1+1")
BRIEF = {"queries": 50, "strong_epochs": 2}  # an audit of a second or two
BRIEF_FLAGS = "--set queries=50 --set strong_epochs=2"
BRIEF_UNLEARNING = {"study": "unlearn", "repeats": 1, "rounds": 3, "unlearning_rounds": 2, "rates": [0.1, 0.2]}


def people(count=400, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 90, count),
            "salary": random.uniform(900, 90_000, count).round(2),
            "balance": pd.array(random.integers(-5000, 5000, count), "Int64"),
            "joined": pd.Timestamp("2001-01-01") + pd.to_timedelta(random.integers(0, 8000, count), "D"),
            "city": random.choice(["Zürich", "São Paulo", "Washington, D.C.", "Oslo"], count),
            "diagnosis": random.choice(["Asthma", "Diabetes", "None"], count),
            "left": random.choice(["Yes", "No"], count, p=[0.3, 0.7]),
        }
    )
    frame.loc[5::40, "balance"] = frame.loc[7::30, "city"] = None
    return frame


def marked_people():
    """With the marker in every kind of place, under names that are markup."""
    frame = people().replace({"Asthma": f"Asthma {MARKER}", "Oslo": MARKER, "Yes": f"{MARKER} yes"})
    frame["notes"] = [f"{MARKER} said {row}" for row in frame.index]
    return frame.rename(columns=dict(zip(("diagnosis", "city", "age"), ODD_NAMES, strict=True)))


def pictures(count=210, folders=("red", "green", "blue")):
    """By path. A class is the colour that stands out."""
    random, files = np.random.default_rng(0), {}
    for index in range(count):
        pixels, content = random.integers(100, size=(36, 48, 3), dtype=np.uint8), io.BytesIO()
        pixels[..., index % len(folders) % 3] += 150
        Image.fromarray(pixels).save(content, "PNG")
        files[f"{folders[index % len(folders)]}/{index:03}.png"] = content.getvalue()
    return files


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def holding(values):
    """Embeddings from which these values can be read perfectly."""
    random, hot = np.random.default_rng(1), pd.get_dummies(pd.Series(values)).to_numpy("f4")
    return np.hstack([hot + 0.05 * random.normal(size=hot.shape), random.normal(size=(len(hot), 5))]).astype("f4")


def waves(count=210):
    """Grey pictures from 0 to 1, whose stripes run across in one class and down in the other."""
    return [0.5 + 0.45 * np.sin(np.mgrid[:40, :40][i % 2] * (0.1 + i / 800) + i) for i in range(count)]


def saved(pixels, kind="PNG"):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, kind)
    return content.getvalue()


def prepared(source, study="cliff", target="left", *, reading=None, **question):
    """What a study is given. Nothing is computed."""
    source, target = Path(source) if isinstance(source, str) else source, None if study in ("cut", "noise") else target
    return prepare_audit(source, Question(study, target, **question), Reading(**reading or {}), Progress())


def notes_of(job):
    return " ".join(reading_notes(job.data.origin, "rows"))


def planted_release(seed, rows=2000, width=16):
    """A table and its embeddings, in which a secret and a task lie in directions that are the same for every seed."""
    random, directions = np.random.default_rng(seed), np.linalg.qr(np.random.default_rng(9).normal(size=(width, 2)))[0]
    bits = random.integers(2, size=(rows, 2))
    frame = pd.DataFrame(np.where(bits, "yes", "no"), columns=["secret", "task"])
    return frame, (random.normal(size=(rows, width)) + 3 * bits @ directions.T).astype("f4")
