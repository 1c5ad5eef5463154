"""This module holds TabSyn (Zhang and others, 2024) as a prior over rows: a VAE with a token for each column, and
diffusion on its codes.

How the paper attacks with it is not published. Our search starts from the diffusion's samples that match best, moves
the VAE's code, and lets the denoiser pull that code towards likely ones.

Shapes: n rows, C columns, T numbers in a token.
"""

import math
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from ...base.progress import Progress
from ..spec import CliffSpec
from .networks import RowCode, minimise, mlp
from .threat import Prior

TOKEN, LAYERS, FEED_FORWARD = 4, 2, 32
FIRST_BETA, LAST_BETA = 1e-2, 1e-5  # the weight of the KL term
VAE_RATE, DENOISER_RATE = 1e-2, 2e-3  # ours, since we train for far fewer passes than TabSyn's thousands
SIGMA_DATA, SIGMA_MAX, SIGMA_MIN, RHO, SAMPLING_STEPS = 0.5, 80, 0.002, 7, 50
POOL, SEARCH_SIGMA, PRIOR_WEIGHT = 4000, 0.2, 0.05  # ours


class Block(nn.Module):
    """This class is a transformer layer with one head."""

    def __init__(self) -> None:
        super().__init__()
        self.attention, self.feed = nn.Linear(TOKEN, 3 * TOKEN), mlp(TOKEN, FEED_FORWARD, TOKEN, activation=nn.ReLU)

    def forward(self, tokens: Tensor) -> Tensor:
        queries, keys, values = self.attention(tokens).chunk(3, dim=-1)
        tokens = tokens + (queries @ keys.mT / math.sqrt(TOKEN)).softmax(dim=-1) @ values
        return tokens + self.feed(tokens)


class Vae(nn.Module):
    def __init__(self, code: RowCode) -> None:
        super().__init__()
        self.owners, width = code.owners, sum(code.sizes)
        self.membership = nn.functional.one_hot(self.owners).float()  # (width, C)
        self.tokens, self.places = (
            nn.Parameter(torch.randn(width, TOKEN)),
            nn.Parameter(torch.zeros(len(code.sizes), TOKEN)),
        )
        self.heads, self.biases = nn.Parameter(torch.randn(width, TOKEN) / 2), nn.Parameter(torch.zeros(width))
        self.encoder, self.decoder = (nn.Sequential(*(Block() for _ in range(LAYERS))) for _ in range(2))
        self.spread = nn.Linear(TOKEN, TOKEN)

    def encode(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Return the code's mean and log variance, each (n, C, T)."""
        tokens = rows @ (self.membership[:, :, None] * self.tokens[:, None]).flatten(1)
        mean = self.encoder(tokens.view(len(rows), -1, TOKEN) + self.places)
        return mean, (self.spread(mean) - 4).clamp(-12, 4)

    def decode(self, codes: Tensor) -> Tensor:
        """Return each column's logits or number, from its own token."""
        heads = (self.membership[:, :, None] * self.heads[:, None]).flatten(1)
        return self.decoder(codes.view(len(codes), -1, TOKEN)).flatten(1) @ heads.T + self.biases


class Denoiser(nn.Module):
    """This denoiser has the preconditioning of Karras and others (2022)."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.network = mlp(size + 1, width, width, width, size, activation=nn.SiLU)

    def forward(self, noisy: Tensor, sigma: Tensor) -> Tensor:
        total = (sigma.square() + SIGMA_DATA**2).sqrt()
        change = self.network(torch.cat([noisy / total, (sigma.log() / 4).expand(len(noisy), 1)], dim=1))
        return (SIGMA_DATA / total).square() * noisy + sigma * SIGMA_DATA / total * change

    def loss(self, clean: Tensor) -> Tensor:
        sigma = (1.2 * torch.randn_like(clean[:, :1]) - 1.2).exp()
        weight = (sigma.square() + SIGMA_DATA**2) / (SIGMA_DATA * sigma).square()
        return (weight * (self(clean + sigma * torch.randn_like(clean), sigma) - clean).square()).mean()

    def sample(self, noise: Tensor) -> Tensor:
        """Take Heun's second-order steps, from the largest sigma to the smallest."""
        sigmas = torch.linspace(SIGMA_MAX ** (1 / RHO), SIGMA_MIN ** (1 / RHO), SAMPLING_STEPS + 1).to(noise) ** RHO
        points = noise * SIGMA_MAX
        for now, then in pairwise(sigmas):
            slope = (points - self(points, now)) / now
            guess = points + (then - now) * slope
            points = points + (then - now) * (slope + (guess - self(guess, then)) / then) / 2
        return points


def fit_tabsyn(spec: CliffSpec, code: RowCode, rows: Tensor, progress: Progress) -> Prior:
    encoding, denoising = progress.split(2, 1)
    sizes: dict[str, Any] = {"rows": len(rows), "epochs": spec.prior_epochs, "batch_size": spec.batch_size}
    vae = Vae(code).to(rows.device)
    steps = spec.prior_epochs * math.ceil(len(rows) / spec.batch_size)
    betas = iter(torch.logspace(math.log10(FIRST_BETA), math.log10(LAST_BETA), steps).tolist())

    def vae_loss(batch: Tensor) -> Tensor:
        mean, log_variance = vae.encode(rows[batch])
        outputs = vae.decode(mean + (log_variance / 2).exp() * torch.randn_like(mean))
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).mean() / 2
        return code.losses(outputs, rows[batch]).mean() + next(betas) * divergence

    minimise(vae_loss, vae.parameters(), encoding, learning_rate=VAE_RATE, **sizes)
    codes = vae.requires_grad_(False).encode(rows)[0].flatten(1)
    centre, scale = codes.mean(dim=0), codes.var(dim=0).mean().sqrt() / SIGMA_DATA
    clean, denoiser = (codes - centre) / scale, Denoiser(codes.shape[1], spec.denoiser_width).to(rows.device)
    minimise(
        lambda batch: denoiser.loss(clean[batch]),
        denoiser.parameters(),
        denoising,
        learning_rate=DENOISER_RATE,
        **sizes,
    )
    denoiser.requires_grad_(False)
    sigma = torch.tensor(SEARCH_SIGMA, device=rows.device)
    return Prior(
        start=lambda count: denoiser.sample(torch.randn(count, len(centre), device=rows.device)),
        to_rows=lambda points: code.soften(vae.decode(points * scale + centre)),
        penalty=lambda points: PRIOR_WEIGHT * (points - denoiser(points.detach(), sigma)).square().mean(dim=1),
        steps=spec.search_steps,
        rate=spec.search_rate,
        restarts=spec.restarts,
        pool=POOL,
    )
