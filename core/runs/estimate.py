"""This module estimates how long a spec takes on two CPU cores. Expect it to be off by a factor of two either way."""

from ..base.spec import Spec
from ..studies import variant_of

START = 5  # Importing torch and reading the data take this many seconds.
SLOWDOWN = 2  # The studies' constants were fitted on a CPU with bfloat16, and one without it is this much slower.


def estimate_seconds(spec: Spec) -> float:
    return START + SLOWDOWN * spec.repeats * variant_of(spec).seconds(spec)
