"""Each makers' network at a small size, and how to save it in their package's format."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn

from .prior import MAX_CLASSES, MAX_FEATURES


@dataclass(frozen=True)
class Family:
    model: nn.Module
    logits: Callable[[Tensor, Tensor], Tensor]  # cells (b, rows, f), support labels -> (b, queries, classes)
    save: Callable[[Path], None]
    cells_per_step: int


def impute(x: Tensor, support: int) -> Tensor:
    """Standardise by the support rows and fill NaN with their mean, as the estimators do."""
    x = (x - x[:, :support].nanmean(1, keepdim=True)).nan_to_num(0.0)
    return (x / (x[:, :support].std(1, keepdim=True) + 1e-6)).clamp(-8, 8)


def weights(model: nn.Module) -> dict[str, Tensor]:
    """The state dict with matrices in float16; every package casts them back when loading."""
    return {name: (t.half() if t.ndim > 1 else t).cpu().contiguous() for name, t in model.state_dict().items()}


@torch.no_grad()
def start_as_lookup(
    q: nn.Linear, k: nn.Linear, v: nn.Linear, out: nn.Linear, dims: int, *, by_similarity: bool
) -> None:
    """Initialise `dims` attention channels to copy from all tokens, or from similar ones.

    Averaging within a row and looking up similar cells within a column is already a crude
    classifier, so training starts with a gradient instead of on a plateau.
    """
    nn.init.orthogonal_(k.weight)
    nn.init.orthogonal_(v.weight)
    q.weight[:dims] = k.weight[:dims] if by_similarity else 0.1 * q.weight[:dims]
    out.weight[:, :dims] = v.weight[:dims, : out.out_features].T


def tabpfn(tiny: bool) -> Family:
    from tabpfn.architectures import tabpfn_v2_5

    # Only at emsize 192 does the package use its stored column embeddings. At any other
    # width it draws them from a generator whose output differs between CPU and GPU, so a
    # tiny checkpoint must be run on the kind of device it was trained on.
    config: dict[str, Any] = {
        "emsize": 192,
        "nlayers": 4,
        "nhead": 3,
        "features_per_group": 2,
        "num_thinking_rows": 8,
        "encoder_type": "mlp",
        "encoder_mlp_hidden_dim": 192,
        "max_num_classes": MAX_CLASSES,
    }
    if tiny:
        config |= {
            "emsize": 64,
            "nlayers": 3,
            "nhead": 2,
            "features_per_group": 1,
            "num_thinking_rows": 1,
            "encoder_mlp_hidden_dim": 64,
        }
    model = tabpfn_v2_5.get_architecture(tabpfn_v2_5.parse_config(config)[0])
    nn.init.normal_(model.feature_group_embedder[0].weight, std=2.0)
    nn.init.normal_(model.target_embedder.weight)
    for block in model.blocks:  # query rows see only the first head of the support rows
        for a, across_rows in (
            (block.per_sample_attention_between_features, False),
            (block.per_column_attention_between_cells, True),
        ):
            dims = a.head_dim if across_rows else model.emsize
            start_as_lookup(
                a.q_projection, a.k_projection, a.v_projection, a.out_projection, dims, by_similarity=across_rows
            )

    def logits(x: Tensor, y: Tensor) -> Tensor:
        return model(x.transpose(0, 1), y.T.float().contiguous()).transpose(0, 1)

    def save(out: Path) -> None:  # the package reads the model version from the file name
        checkpoint = {"architecture_name": "tabpfn_v2_5", "config": config, "state_dict": weights(model)}
        torch.save(checkpoint, out / "tabpfn-v2.5-small.ckpt")

    return Family(model, logits, save, cells_per_step=140_000)


def tabicl(tiny: bool) -> Family:
    from tabicl._model.tabicl import TabICL

    config: dict[str, Any] = {
        "embed_dim": 64,
        "col_num_blocks": 2,
        "col_nhead": 2,
        "col_num_inds": 32,
        "col_ssmax": False,
        "row_num_blocks": 2,
        "row_nhead": 2,
        "row_num_cls": 2,
        "row_rope_interleaved": False,
        "icl_num_blocks": 6,
        "icl_nhead": 4,
        "icl_ssmax": False,
        "max_classes": MAX_CLASSES,
    }
    if tiny:
        config |= {"col_num_blocks": 1, "col_num_inds": 16, "icl_num_blocks": 3}
    model = TabICL(**config)

    def logits(x: Tensor, y: Tensor) -> Tensor:
        return model(impute(x, y.shape[1]), y.float())

    def save(out: Path) -> None:
        torch.save({"config": config, "state_dict": weights(model)}, out / "tabicl-small.ckpt")

    return Family(model, logits, save, cells_per_step=200_000)


def tabdpt(tiny: bool) -> Family:
    from tabdpt.model import TabDPTModel

    size: dict[str, Any] = {
        "emsize": 128,
        "nlayers": 3 if tiny else 8,
        "nhead": 4,
        "ff_dim": 256,
        "y_encoder_dim": 32,
        "n_thinking_rows": 0,
        "max_num_features": MAX_FEATURES,
        "max_num_classes": MAX_CLASSES,
        "min_eval_context": 512,
        "max_eval_context": 512,
        "enc_cell_dim": 0,
        "num_col_attn_layers": 0,
        "regression_bin_count": 3,
        "regression_bin_min": -1.0,
        "regression_bin_max": 1.0,
    }
    config = {"model": size, "training": {"dropout": 0.0}, "env": {"device": "cpu"}}
    model = TabDPTModel(
        dropout=0.0,
        enc_cell_dim=0,
        n_out=MAX_CLASSES,
        regression_bin_count=3,
        regression_bin_min=-1.0,
        regression_bin_max=1.0,
        nhead=size["nhead"],
        nhid=size["ff_dim"],
        ninp=size["emsize"],
        nlayers=size["nlayers"],
        num_features=MAX_FEATURES,
        base_len=512,
        max_len=512,
        y_encoder_dim=size["y_encoder_dim"],
        use_flash=False,
    ).eval()  # train mode differs only in normalising with the query rows too
    for a in model.transformer_encoder:
        start_as_lookup(a.q_proj, a.k_proj, a.v_proj, a.out_proj, a.embed_dim // 2, by_similarity=True)

    def logits(x: Tensor, y: Tensor) -> Tensor:
        x = F.pad(impute(x, y.shape[1]), (0, MAX_FEATURES - x.shape[-1]))
        return model(x, y, is_cls=True)[..., :MAX_CLASSES].transpose(0, 1)

    def save(out: Path) -> None:
        save_file(weights(model), out / "tabdpt-small.safetensors", metadata={"cfg": json.dumps(config)})

    return Family(model, logits, save, cells_per_step=1_000_000)


def mitra(tiny: bool) -> Family:
    from autogluon.tabular.models.mitra._internal.models.tab2d import Tab2D

    config: dict[str, Any] = {
        "dim": 64,
        "dim_output": MAX_CLASSES,
        "n_layers": 2 if tiny else 5,
        "n_heads": 2,
        "task": "CLASSIFICATION",
    }
    model = Tab2D(**config, use_pretrained_weights=False, path_to_weights="", device="cpu")
    for layer in model.layers:
        for a, across_rows in (layer.attention2, False), (layer.attention1, True):
            start_as_lookup(a.q, a.k, a.v, a.o, a.dim, by_similarity=across_rows)

    def logits(x: Tensor, y: Tensor) -> Tensor:
        (b, n, f), s = x.shape, y.shape[1]
        x = impute(x, s)
        no_padding = [torch.zeros(b, size, dtype=torch.bool, device=x.device) for size in (f, s, n - s)]
        return model(x[:, :s].clone(), y.clone(), x[:, s:], *no_padding)

    def save(out: Path) -> None:
        (folder := out / "mitra-small").mkdir(exist_ok=True)
        save_file(weights(model), folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps(config))

    return Family(model, logits, save, cells_per_step=100_000)


FAMILIES = {build.__name__: build for build in (tabpfn, tabicl, tabdpt, mitra)}
