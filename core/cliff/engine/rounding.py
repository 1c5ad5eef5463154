"""This module defines an injected fault, to test a hypothesis about where the paper's cliff comes from.

At K = 0 every masked query is the same row, so half of a decoder's inputs are constant, and the authors' code divides
them by a floor of 1e-6. If the targets' batch is rounded a little otherwise than the reference batch, that difference
then swamps the decoder. At K = 1 the same inputs vary, and it does no harm. We make such a difference on purpose.
"""

import numpy as np

from ...base.progress import Progress
from ...engine.tensors import derive_seed
from .probing import differential_query, fit_joint
from .threat import Attacker, Recovery, Targets


def with_faults(attacker: Attacker, targets: Targets, progress: Progress) -> dict[float, Recovery]:
    """Run Joint Probing with the authors' floor, for each size of the difference and for none."""
    decoders = fit_joint(attacker, progress, floored=True)
    inputs = differential_query(attacker.query, targets.embeddings, targets.partial)
    error = np.random.default_rng(derive_seed(attacker.seed, "fault")).normal(size=targets.embeddings.shape[1])
    shift = np.concatenate([-error, error])  # the masked embedding is subtracted in one half, and is the other
    return {size: Recovery(decoders.predict(inputs + size * shift)) for size in sorted({0.0, *attacker.spec.faults})}
