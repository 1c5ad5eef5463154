"""This module holds a WGAN with gradient penalty (Gulrajani and others, 2017) as a prior over rows.

Its sizes are inferred.
"""

from functools import partial

import torch
from torch import Tensor, nn

from ...base.progress import Progress
from ..spec import CliffSpec
from .networks import RowCode, mlp
from .threat import Prior

LATENT, GENERATOR, CRITIC = 64, (128, 256, 256), (256, 128, 64)
GRADIENT_PENALTY, CRITIC_STEPS, BETAS, PRIOR_WEIGHT = 10, 5, (0.5, 0.9), 1e-3


def fit_wgan(spec: CliffSpec, code: RowCode, rows: Tensor, progress: Progress) -> Prior:
    leaky = partial(nn.LeakyReLU, 0.2)
    generator = mlp(LATENT, *GENERATOR, rows.shape[1], activation=leaky).to(rows.device)
    critic = mlp(rows.shape[1], *CRITIC, 1, activation=leaky).to(rows.device)
    making, judging = (
        torch.optim.Adam(network.parameters(), spec.prior_learning_rate, BETAS, fused=True)
        for network in (generator, critic)
    )

    def latents(count: int) -> Tensor:
        return torch.randn(count, LATENT, device=rows.device)

    def to_rows(points: Tensor) -> Tensor:
        return code.soften(generator(points))

    steps = 0
    for _ in progress.each(range(spec.prior_epochs)):
        for batch in torch.randperm(len(rows), device=rows.device).split(spec.batch_size):
            with torch.no_grad():
                fake = to_rows(latents(len(batch)))
            judging.zero_grad()
            _critic_loss(critic, rows[batch], fake).backward()
            judging.step()
            steps += 1
            if steps % CRITIC_STEPS == 0:
                making.zero_grad()
                (-critic(to_rows(latents(spec.batch_size))).mean()).backward()
                making.step()
    generator.requires_grad_(False)
    return Prior(
        start=latents,
        to_rows=to_rows,
        penalty=lambda points: PRIOR_WEIGHT * points.square().mean(dim=1),
        steps=spec.search_steps,
        rate=spec.search_rate,
        restarts=spec.restarts,
    )


def _critic_loss(critic: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    between = real.lerp(fake, torch.rand(len(real), 1, device=real.device)).requires_grad_()
    (slopes,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    fake_score, real_score = critic(torch.cat([fake, real])).view(2, -1).mean(dim=1)
    return fake_score - real_score + GRADIENT_PENALTY * (slopes.norm(dim=1) - 1).square().mean()
