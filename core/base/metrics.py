"""This module defines the range of each kind of number, and how it is written."""

import math
from dataclasses import dataclass
from functools import cache

POINTS = "\u00a0points"
DELTA = 1e-5  # Every epsilon holds with this delta.
PER_100 = "per100"  # A lesson can give any share as a whole number out of 100.


@dataclass(frozen=True)
class Scale:
    """An interval never leaves `least` and `most`. A value is multiplied by `factor` before it is formatted."""

    least: float = -math.inf
    most: float = math.inf
    factor: float = 1
    form: str = ".3f"
    unit: str = ""


SCALES = {
    **dict.fromkeys(("accuracy", "share", "confidence", "agreement"), Scale(0, 1, 100, ".1f", "%")),
    **dict.fromkeys(
        ("linkage", "singling_out", "precision", "retrieval", "recall", "match"), Scale(0, 1, 100, ".1f", "%")
    ),
    **dict.fromkeys(("auc", "f1", "tpr", "ppv"), Scale(0, 1)),
    **dict.fromkeys(
        ("membership_auc", "canary_auc", "informed_auc", "control_auc", "extremes_auc", "difference_auc"),
        Scale(0, 1, form=".2f"),
    ),
    **dict.fromkeys(("membership_tpr", "informed_tpr", "canary_tpr"), Scale(0, 1, 100, ".1f", "%")),
    **dict.fromkeys(("residual", "band"), Scale(0, 1, 100, ".2f", POINTS)),
    **dict.fromkeys(("refitted", "collapsed", "did_nothing", "reached"), Scale(0, 1, 100, ".0f", "%")),
    **dict.fromkeys(("queries", "epsilon", "snr"), Scale(form=",.0f")),
    PER_100: Scale(0, 100, form=".0f"),
    "nmae": Scale(0, math.inf, 100, ".1f", "%"),
    "advantage": Scale(-math.inf, 1, 100, ".1f", "%"),
    "step": Scale(factor=100, form="+.1f", unit=POINTS),
    "psnr": Scale(form=".1f", unit="\u00a0dB"),
    "ssim": Scale(-1, 1),
    "activation_rms": Scale(form=".2f"),
    "rounds": Scale(0, form=".1f"),
    "bytes": Scale(0, math.inf, 1e-9, ",.2f", "\u00a0GB"),
    "step_size": Scale(0),
    "strength": Scale(0, form="g"),
}


@cache
def scale_of(metric: str) -> Scale:
    """Return the scale of the longest known ending of the name, so that `label_accuracy` is an accuracy."""
    if metric in SCALES:
        return SCALES[metric]
    return scale_of(metric.partition("_")[2]) if "_" in metric else Scale()
