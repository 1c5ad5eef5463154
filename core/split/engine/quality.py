"""This module computes how close a reconstruction is to its image, one score an image. Pixels lie in [0, 1]."""

import torch
from torch import Tensor

BEST_PSNR = 100  # dB; stands in for infinity when a reconstruction is exact
WINDOW, WINDOW_SIGMA = 11, 1.5  # SSIM's Gaussian window (Wang et al., 2004)


def psnr(images: Tensor, reconstructions: Tensor) -> Tensor:
    error = (images - reconstructions).square().mean(dim=(1, 2, 3))
    return (-10 * error.log10()).clamp(max=BEST_PSNR)


def ssim(images: Tensor, reconstructions: Tensor) -> Tensor:
    x, y = images.contiguous(), reconstructions.contiguous()
    down, across = (_windows(side, x.device) for side in x.shape[-2:])
    mean_x, mean_y, squares, products = down @ torch.stack([x, y, x * x + y * y, x * y]) @ across.T
    mean_squares, mean_products = mean_x**2 + mean_y**2, mean_x * mean_y
    brightness = (2 * mean_products + 0.01**2) / (mean_squares + 0.01**2)
    structure = (2 * (products - mean_products) + 0.03**2) / (squares - mean_squares + 0.03**2)
    return (brightness * structure).mean(dim=(1, 2, 3))


def _windows(side: int, device: torch.device) -> Tensor:
    """Return the window at each position where it fits, as (positions, side), so that filtering is a matrix product."""
    centres = torch.arange(WINDOW // 2, side - WINDOW // 2, device=device)
    offsets = torch.arange(side, device=device) - centres[:, None]
    weights = torch.exp(-(offsets**2) / (2 * WINDOW_SIGMA**2)) * (offsets.abs() <= WINDOW // 2)
    return weights / weights.sum(dim=1, keepdim=True)
