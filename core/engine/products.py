"""This module multiplies large float32 matrices by the faster of torch's two libraries. Importing it imports torch."""

import torch
from torch import Tensor
from torch.nn import functional

LARGE = 2**23  # From this many multiplications, oneDNN's speed repays the copies into its layout and back.
WIDE = 16  # A product with a shorter side than this is bound by memory, and gains nothing.


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `x @ weight.T + bias`, for inference.

    On AMD processors, torch's usual library (MKL) leaves half of the vector units idle, and oneDNN uses them all.
    """
    rows = x.numel() // x.shape[-1]
    is_large = rows * weight.numel() >= LARGE and min(rows, *weight.shape) >= WIDE
    if is_large and x.is_cpu and x.dtype == torch.float32 and torch.backends.mkldnn.is_available():
        return functional.linear(x.contiguous().to_mkldnn(), weight.contiguous(), bias).to_dense()
    return functional.linear(x, weight, bias)
