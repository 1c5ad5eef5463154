"""Pretrain a small tabular foundation model on synthetic tables, and save it so that its makers' package loads it.

    python -m assets.models.pretrain tabpfn --tiny --lr 3e-3 --seconds 1140 --out checkpoints

No official weights and no real data are trained on; scikit-learn's bundled datasets only log progress.
The schedule follows the clock, so two runs differ.
"""

import argparse
import json
import math
import random
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import torch
import torch.nn.functional as F
from sklearn import datasets
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from .families import FAMILIES, Family
from .prior import MAX_CLASSES, MAX_FEATURES, sample_shape, sample_tables

# cuDNN attention is left out: it plans anew for every shape, and shapes change every step.
ATTENTION = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum (Jordan et al., 2024), batched over matrices of one shape."""

    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        by_shape = defaultdict(list)
        for p in params:
            by_shape[p.shape].append(p)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            params = [p for p in group["params"] if p.grad is not None]
            if not params:
                continue
            grad = torch.stack([p.grad for p in params])
            momentum = group["momentum"] = torch.lerp(group.get("momentum", grad), grad, 0.05)
            u = torch.lerp(grad, momentum, 0.95).bfloat16()
            u = u / (u.norm(dim=(1, 2), keepdim=True) + 1e-12)
            for _ in range(5):  # Newton-Schulz iteration towards the nearest orthogonal matrix
                gram = u @ u.mT
                u = torch.baddbmm(u, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), u, beta=3.4445)
            torch._foreach_mul_(params, 1 - 0.05 * group["lr"])
            torch._foreach_add_(params, u.float().unbind(), alpha=-0.2 * max(u.shape[1:]) ** 0.5 * group["lr"])


@torch.no_grad()
def evaluate(family: Family, device: torch.device) -> dict[str, float]:
    """ROC AUC on three real datasets, in float32 and without the estimator's preprocessing."""
    scores = {}
    for name in ("breast_cancer", "wine", "digits"):
        x, y = map(torch.as_tensor, getattr(datasets, f"load_{name}")(return_X_y=True))
        rows = torch.randperm(len(y), generator=torch.Generator().manual_seed(0))[:600]
        columns = x.std(0).argsort(descending=True)[:MAX_FEATURES].sort().values
        x, y, s = x[rows][:, columns].float(), y[rows], min(256, len(y) // 2)
        logits = family.logits(x[None].to(device), y[None, :s].to(device))
        p = logits[0, :, : int(y.max()) + 1].softmax(-1).cpu()
        scores[name] = round(float(roc_auc_score(y[s:], p[:, 1] if p.shape[1] == 2 else p, multi_class="ovr")), 4)
    return scores


def train(family: Family, seconds: float, out: Path, device: torch.device, lr: float, tiny: bool) -> None:
    model = family.model.to(device)
    params = [p for p in model.parameters() if p.requires_grad]
    matrices = {p for p in params if p.ndim == 2 and min(p.shape) >= 64}
    optimisers = [
        Muon((p for p in params if p in matrices), lr),
        torch.optim.AdamW([p for p in params if p not in matrices], lr, (0.9, 0.98), weight_decay=0.0, fused=True),
    ]
    card = torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"
    print(json.dumps({"parameters": sum(p.numel() for p in params), "device": card}), flush=True)
    start, steps, tables, reports, losses = time.monotonic(), 0, 0, 0, []
    while reports < 10:
        progress = min(1.0, (time.monotonic() - start) / seconds)
        support, queries, f = sample_shape(progress, tiny)
        b = family.cells_per_step // ((support + queries) * f)
        b = max(3, min(16, b // 32)) if tiny else min(96, b)
        with device:
            x, y, k = sample_tables(b, support, queries, f)
            unused = torch.arange(MAX_CLASSES) >= k
        with sdpa_kernel(ATTENTION, set_priority=True) if device.type == "cuda" else nullcontext():
            with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
                logits = family.logits(x, y[:, :support])
            loss = F.cross_entropy(logits.float().masked_fill(unused, -1e4).mT, y[:, support:])
            loss.backward()
        if nn.utils.clip_grad_norm_(params, 1.0).isfinite():
            for optimiser in optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = lr * min(1.0, 0.02 + progress / 0.03) * (0.5 + 0.5 * math.cos(math.pi * progress))
                optimiser.step()
            steps, tables = steps + 1, tables + b
            losses.append(loss.detach())
        model.zero_grad()
        if progress >= (reports + 1) / 10:
            reports = int(progress * 10 + 1e-9)
            family.save(out)
            mean_loss = round(torch.stack(losses).mean().item(), 4) if losses else None
            log = {"seconds": round(time.monotonic() - start), "steps": steps, "tables": tables, "loss": mean_loss}
            print(json.dumps(log | evaluate(family, device)), flush=True)
            losses.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("--seconds", type=float, required=True, help="wall-clock training budget")
    parser.add_argument("--out", type=Path, required=True, help="folder for the checkpoint")
    parser.add_argument("--lr", type=float, default=2e-3, help="peak learning rate")
    parser.add_argument("--tiny", action="store_true", help="smaller networks and batches, for training on a CPU")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    args.out.mkdir(parents=True, exist_ok=True)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    train(FAMILIES[args.family](args.tiny), args.seconds, args.out, device, args.lr, args.tiny)


if __name__ == "__main__":
    main()
