"""The embedding model, as the query function that is all an attacker gets of it."""

import warnings
from collections.abc import Callable

import numpy as np
import torch

from ..data.catalogue import model_path
from ..specs import CliffSpec

Query = Callable[[np.ndarray], np.ndarray]  # rows (n, columns), NaN where masked -> embeddings (n, width)
CHUNK = 500  # rows in one call to the model, which bounds its memory


def tabpfn_query(spec: CliffSpec, support: np.ndarray, labels: np.ndarray, seed: int) -> Query:
    from tabpfn import TabPFNClassifier

    classifier = TabPFNClassifier(
        model_path=model_path(spec.model),
        device="cpu",  # at our checkpoint's width, the package draws column embeddings that differ between devices
        n_estimators=1,
        random_state=seed,
        fit_mode="fit_with_cache",  # the support set is encoded once, and no query can affect another
        inference_precision=torch.float32,
        inference_config={"FINGERPRINT_FEATURE": spec.fingerprint},
        ignore_pretraining_limits=True,  # lifts the cap of 1,000 support rows on a CPU
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Running on CPU")
        classifier.fit(support, labels)

    def query(rows: np.ndarray) -> np.ndarray:
        return np.asarray(classifier.get_embeddings(rows, data_source="test")).reshape(len(rows), -1)

    return query


def remembering(query: Query) -> Query:
    """The same function, embedding each distinct row once. Masked rows repeat a great deal."""
    seen: dict[bytes, np.ndarray] = {}

    def remembered(rows: np.ndarray) -> np.ndarray:
        keys = [row.tobytes() for row in rows]
        fresh = list({key: index for index, key in enumerate(keys) if key not in seen}.values())
        for start in range(0, len(fresh), CHUNK):
            chunk = fresh[start : start + CHUNK]
            seen.update(zip((keys[index] for index in chunk), query(rows[chunk]), strict=True))
        return np.stack([seen[key] for key in keys])

    return remembered
