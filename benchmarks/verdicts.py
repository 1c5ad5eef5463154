"""This benchmark measures how often an audit names a leak in pure noise, and how well it finds planted leaks.

It times nothing, and its seeds are fixed. Every audit has the default settings for an array of embeddings.
"""

import argparse
import os
import tempfile
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from core import Result, audit
from core.base.progress import Progress
from core.cliff.engine.split import split_table
from core.cliff.own import prepare
from core.cliff.spec import spec_of
from core.cliff.verdict import leak, verdict
from core.contract.auditing import Question
from core.data.own.sheet import Reading, read_sheet
from core.data.tables import Table

PREVALENCES, WIDTHS = (0.01, 0.08, 0.5), (16, 128, 768)


def noise_audit(seed: int, rows: int = 600) -> Result:
    """The three secrets follow the two known columns, and the embeddings follow nothing."""
    random = np.random.default_rng(seed)
    age, region = random.integers(18, 80, rows), random.integers(4, size=rows)
    frame = pd.DataFrame(
        {
            "age": age,
            "region": np.array(["north", "south", "east", "west"])[region],
            "illness": np.where(random.random(rows) < age / 400, "yes", "no"),
            "party": np.array(["red", "green", "blue"])[(region + (random.random(rows) < 0.4)) % 3],
            "pay": (50_000 - 20 * (age - 50) ** 2 + random.normal(0, 8000, rows)).round(),
        }
    )
    embeddings = random.normal(size=(rows, 16))
    return audit(
        frame, sensitive=["illness", "party", "pay"], known=["age", "region"], embeddings=embeddings, seed=seed
    )


def both_aucs(secret: np.ndarray, embeddings: np.ndarray, seed: int) -> tuple[float, float, str]:
    """Return the AUC that the verdict rests on, that of logistic regression on the same rows, and the verdict."""
    frame = pd.DataFrame({"secret": np.where(secret, "yes", "no")})
    result = audit(frame, sensitive="secret", embeddings=embeddings, seed=seed)
    question = Question("cliff", None, ["secret"], embeddings=embeddings, settings={"seed": seed})
    table = prepare(read_sheet(frame, Reading()), question, Progress()).data.content
    assert isinstance(table, Table)
    split = split_table(spec_of(result), table, seed)
    found = leak(result)
    model = LogisticRegression(max_iter=2000).fit(embeddings[split.reference], secret[split.reference])
    theirs = roc_auc_score(secret[split.targets], model.decision_function(embeddings[split.targets]))
    return result.one("auc", attack=found["attack"]).value, float(theirs), verdict(found)


def shifted(prevalence: float, width: int, seed: int, rows: int = 2000) -> tuple[np.ndarray, np.ndarray]:
    """Those who hold the secret lie two deviations apart from the rest, in a random direction."""
    random = np.random.default_rng(seed)
    secret, direction = random.permutation(rows) < prevalence * rows, random.normal(size=width)
    return secret, random.normal(size=(rows, width)) + 2 * np.outer(secret, direction / np.linalg.norm(direction))


def crossed(width: int, seed: int, rows: int = 2000) -> tuple[np.ndarray, np.ndarray]:
    """The secret is the XOR of two bits, each of which moves the embedding in a random direction."""
    random = np.random.default_rng(seed)
    bits, directions = random.choice([-1, 1], (rows, 2)), np.linalg.qr(random.normal(size=(width, 2)))[0]
    return bits[:, 0] != bits[:, 1], random.normal(size=(rows, width)) + 2 * bits @ directions.T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noise", type=int, default=200, help="audits of pure noise")
    parser.add_argument("--planted", type=int, default=5, help="audits of each planted leak")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["LEAKLAB_HOME"]:
        print("Pure noise:", dict(Counter(verdict(leak(noise_audit(seed))) for seed in range(given.noise))), flush=True)
        print(f"{'secret':>8}{'width':>7}{'Leaklab':>14}{'scikit-learn':>14}  verdicts")
        for prevalence, width in product((*PREVALENCES, None), WIDTHS):
            planted = (
                shifted(prevalence, width, seed) if prevalence else crossed(width, seed)
                for seed in range(given.planted)
            )
            ours, theirs, verdicts = zip(*(both_aucs(*each, seed) for seed, each in enumerate(planted)), strict=True)
            name = f"{prevalence:.0%}" if prevalence else "XOR"
            print(
                f"{name:>8}{width:7}{np.mean(ours):14.3f}{np.mean(theirs):14.3f}  {dict(Counter(verdicts))}", flush=True
            )


if __name__ == "__main__":
    main()
