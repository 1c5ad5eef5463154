"""Random classification tables. Shapes: b tables, n rows, f features; k is a table's number of classes."""

import math
import random

import torch
from torch import Tensor

MAX_CLASSES = 10
MAX_FEATURES = 40
MAX_LEVELS = 32


def zscore(x: Tensor) -> Tensor:
    """Standardise every column of (tables, rows, columns)."""
    std, mean = torch.std_mean(x, dim=1, keepdim=True)
    return (x - mean) / (std + 1e-5)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return low * (high / low) ** torch.rand(shape)


def chance(p: float | Tensor, *shape: int) -> Tensor:
    return torch.rand(shape) < p


def random_layer(x: Tensor, width: int) -> Tensor:
    """A sparse random linear map, then a random activation for each unit."""
    b, _, d = x.shape
    weight = torch.randn(b, d, width) * torch.rand(b, d, width) ** log_uniform(0.3, 20, b, 1, 1)
    z = zscore(x @ weight)
    t = z * log_uniform(0.5, 2.5, b, 1, width) + 0.7 * torch.randn(b, 1, width)
    options = torch.stack([t.tanh(), t.relu(), t.abs(), t.sin(), t.sign()], dim=-1)
    pick = torch.randint(5, (b, 1, width, 1)).expand(*z.shape, 1)
    bent = zscore(options.gather(-1, pick)[..., 0])
    return torch.where(chance(torch.rand(b, 1, 1), b, 1, width), bent, z)


def discretise(z: Tensor, levels: Tensor, skew: float) -> Tensor:
    """Cut each column at random quantiles into `levels` (tables, columns, 1) uneven bins."""
    b, n, f = z.shape
    mass = (torch.randn(b, f, MAX_LEVELS) * skew * torch.rand(b, f, 1)).exp()
    edges = (mass * (torch.arange(MAX_LEVELS) < levels)).cumsum(-1)
    rank = (z.mT.argsort(-1).argsort(-1) + 0.5) / n
    return torch.searchsorted(edges / edges[..., -1:], rank.contiguous()).mT


def relabel(codes: Tensor, levels: Tensor) -> Tensor:
    """Permute the codes 0..levels-1 of each column at random."""
    keys = torch.rand(*levels.shape[:2], MAX_LEVELS) + (torch.arange(MAX_LEVELS) >= levels)
    return keys.argsort(-1).gather(-1, codes.mT).mT


def sample_tables(b: int, support: int, queries: int, f: int) -> tuple[Tensor, Tensor, Tensor]:
    """Draw b tasks: cells (b, rows, f) with NaNs, labels (b, rows), class counts (b, 1, 1)."""
    n, width = support + queries, 32
    k = torch.where(chance(0.6, b, 1, 1), 2, 3 + (8 * torch.rand(b, 1, 1) ** 2).long())

    # A causal network over clustered latent causes; the columns are some of its nodes.
    cluster = discretise(torch.randn(b, n, 1), k, skew=1.2)
    centres = torch.randn(b, MAX_CLASSES, width).gather(1, cluster.expand(b, n, width))
    clustered = chance(0.2, b, 1, 1)
    spread = log_uniform(0.3, 2.5, b, 1, 1) * (clustered | chance(0.3, b, 1, 1))
    spectrum = (-torch.arange(width) / log_uniform(1, 16, b, 1, 1)).exp()
    h, noise, nodes = (torch.randn(b, n, width) + spread * centres) * spectrum, log_uniform(0.03, 0.8, b, 1, 1), []
    for _ in range(3):
        h = random_layer(h, width) + noise * 2 * torch.rand(b, 1, width) * torch.randn(b, n, width)
        nodes.append(h)
    pick = torch.rand(b, 1, 3 * width).argsort(-1)[..., : f + MAX_CLASSES].expand(b, n, -1)
    z, node_scores = zscore(torch.cat(nodes, -1).gather(-1, pick)).split([f, MAX_CLASSES], -1)
    z = torch.where(chance(torch.rand(b, 1, 1) ** 3, b, 1, f), torch.randn(b, n, f), z)  # unrelated columns

    # What is observed: skewed or zero-inflated numbers, and ordinal-coded categories.
    skewed = (z.clamp(-4, 4) * log_uniform(0.2, 1.5, b, 1, f)).exp()
    x = torch.where(chance(0.35, b, 1, f), skewed, z)
    x = torch.where(chance(0.08, b, 1, f), (z - 1.5 * torch.rand(b, 1, f)).relu(), x)
    levels = (2 + (MAX_LEVELS - 2) * (torch.rand(b, f, 1) * torch.rand(b, f, 1)) ** 2).long()
    codes = discretise(z, levels, skew=2.0)
    categorical = chance(1.3 * torch.rand(b, 1, 1) - 0.3, b, 1, f)
    nominal = categorical & chance(0.5, b, 1, f)
    x = torch.where(nominal, relabel(codes, levels), torch.where(categorical, codes, x))
    x = zscore(x) * torch.where(chance(0.5, b, 1, f), 1, -1)

    # The label is a cluster, another node, or a function of a subset of the columns.
    effect = torch.where(nominal, torch.randn(b, f, MAX_LEVELS).gather(-1, codes.mT).mT, 0.5 * (x + z))
    relevance = torch.rand(b, 1, f) ** log_uniform(0.3, 8, b, 1, 1)
    hidden = random_layer(zscore(effect) * relevance / relevance.amax(-1, keepdim=True), 12)
    scores = torch.where(chance(0.4, b, 1, 1), node_scores, zscore(hidden @ torch.randn(b, 12, MAX_CLASSES)))
    scores = scores + log_uniform(0.03, 1.0, b, 1, 1) * torch.randn_like(scores)
    winner = (scores + 0.4 * torch.randn(b, 1, MAX_CLASSES)).masked_fill(torch.arange(MAX_CLASSES) >= k, -math.inf)
    ordered = chance(torch.where(k == 2, 0.8, 0.3), b, 1, 1)
    y = torch.where(ordered, discretise(scores[..., :1], k, skew=1.6), winner.argmax(-1, keepdim=True))
    y = relabel(torch.where(clustered, cluster, y), k)[..., 0]

    # Some tables have gaps throughout; in others, query rows are masked as an audit masks them.
    gaps = chance(0.25, b, 1, 1) * chance(0.5, b, 1, f) * 0.3 * torch.rand(b, 1, f)
    masked = chance(0.4, b, 1, 1) * chance(0.4, b, n, 1) * (torch.arange(n)[:, None] >= support) * torch.rand(b, n, 1)
    return x.masked_fill(chance(gaps + 1.1 * masked, b, n, f), math.nan), y, k


def sample_shape(progress: float, tiny: bool) -> tuple[int, int, int]:
    """(support rows, query rows, features): short, narrow tables first, then the full range."""
    reach = min(1.0, progress / (0.8 if tiny else 0.3))
    f = int(3 * ((6 + reach * (MAX_FEATURES - 5)) / 3) ** (random.random() ** (1.3 if tiny else 0.8)))
    lengths = [48, 64, 64, 96, 128, 192] if tiny else [64, 128, 128, 256, 256, 512]
    return random.choice(lengths[: 2 + int(4 * reach)]), 48 if tiny else 96, f
