"""This module runs under Mitra's interpreter, where Leaklab is not installed.

It reads pickles from standard input: first the weights' folder, support rows, labels and device, then arrays of rows.
It answers each with a pair: the name of an error's class and its message, or None and the embeddings.
"""

import os
import pickle
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np


def fit(weights: str, support: np.ndarray, labels: np.ndarray, device: str) -> Callable[[np.ndarray], np.ndarray]:
    import torch
    from autogluon.tabular.models.mitra.sklearn_interface import MitraClassifier

    # By default it trains on the support set, mirrors columns at random and runs in bfloat16. It imputes in place.
    classifier = MitraClassifier(
        hf_model=weights,
        device=device if torch.cuda.is_available() else "cpu",
        fine_tune=False,
        random_mirror_x=False,
        verbose=False,
    ).fit(support.copy(), labels, X_val=support.copy(), y_val=labels)
    trainer = classifier.trainers[0]
    if trainer.cfg.hyperparams["max_samples_support"] < len(support):  # it halves that when a GPU is full, and goes on
        raise torch.OutOfMemoryError
    trainer.cfg.hyperparams["precision"] = "float32"

    def query(rows: np.ndarray) -> np.ndarray:
        seen: list[torch.Tensor] = []
        trainer.rng = np.random.RandomState(0)  # it shuffles the support rows on every call
        # The final layer receives (1, rows, 1 + features, width), and token 0 is the target's.
        with trainer.model.final_layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0, :, 0])):
            classifier.predict_proba(rows)
        return torch.cat(seen).detach().float().cpu().numpy()

    return query


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the package prints must not land among the answers
    warnings.filterwarnings("ignore", "(?s).*(autocast|pin_memory)")  # of float32 and of a CPU, both intended
    query = None
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        request = pickle.load(sys.stdin.buffer)
        answer: tuple[str | None, Any] = None, None
        try:
            if query:
                answer = None, query(request)
            else:
                query = fit(*request)
        except Exception as error:
            answer = type(error).__name__, str(error)
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
