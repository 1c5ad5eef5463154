"""One name for each thing, and one way to write each kind of number."""

import re
from collections.abc import Sequence

from ..data.models import model_title
from ..specs import ADDED_ATTACKS, UNTUNED, Row

NAMES = {
    # attacks and their baselines
    "guess": "Commonest value",
    "known_only": "Known attributes alone",
    "joint": "Joint Probing",
    "cascade": "Cascade Probing",
    "direct_opt": "DirectOpt",
    "wgan": "WGAN",
    "tabsyn": "TabSyn",
    "uifv": "UIFV",
    **ADDED_ATTACKS,
    "mean_image": "Mean image",
    "untrained": "Untrained network",
    "norm": "Norm attack",
    "direction": "Direction attack",
    # attackers
    "published": "Paper's attack",
    "strong": "Our attack",
    # regimes
    "shadow": "Shadow",
    "few_shot": "Few-Shot",
    "zero_shot": "Zero-Shot",
    # training methods
    "centralized": "Centralized",
    "fl": "FL",
    "sl": "SL",
    "sflv1": "SFLV1",
    "sflv2": "SFLV2",
    # defences
    "noise": "Noise",
    "clipped_noise": "Clipped noise",
    "pca": "PCA",
    "distillation": "Distillation",
    "nopeek": "NoPeek",
    "gradient_noise": "Gradient noise",
    "max_norm": "max_norm",
    "marvell": "Marvell",
    # unlearning methods
    "original": "Doing nothing",
    "retrain": "Retraining",
    "gradient_ascent": "Gradient ascent",
    "gradient_difference": "Gradient difference",
    "kl": "KL minimisation",
    "finetune": "Fine-tuning",
    "newton": "Newton step",
    "exact": "Shard refitting",
    "constant": "Always yes",
    # federated models
    "logistic": "Logistic regression",
    "forest": "Random forest",
    # requests
    "rows": "Random people",
    "person": "One person",
    "client": "A whole client",
    "group": "A group",
    "columns": "A column",
}
STAGES = {"finished": "From the finished model", "training": "During training"}
# For each metric: the factor, the format and the unit.
FORMATS = {
    **dict.fromkeys(
        ("accuracy", "balanced_accuracy", "label_accuracy", "nmae", "advantage", "client_share"), (100, ".1f", "%")
    ),
    **dict.fromkeys(("residual", "test_residual", "band", "test_band"), (100, ".2f", "\u00a0points")),
    **dict.fromkeys(("refitted", "collapsed", "did_nothing"), (100, ".0f", "%")),
    **dict.fromkeys(("membership_auc", "canary_auc"), (1, ".2f", "")),
    "rounds": (1, ".1f", ""),
    "step": (100, "+.1f", "\u00a0points"),
    "queries": (1, ",.0f", ""),
    "psnr": (1, ".1f", "\u00a0dB"),
    "bytes": (1e-9, ",.2f", "\u00a0GB"),
    "epsilon": (1, ",.0f", ""),
    "snr": (1, ",.0f", ""),
    "activation_rms": (1, ".2f", ""),
}


def format_of(metric: str) -> tuple[float, str, str]:
    return FORMATS.get(metric.removeprefix(UNTUNED), (1, ".3f", ""))


def number(metric: str, value: float, unit: bool = True) -> str:
    factor, form, suffix = format_of(metric)
    if suffix == "\u00a0points" and 0 < value < 5e-5:  # or it would read as exactly 0
        form = ".4f"
    if metric in ("epsilon", "snr") and value < 100:
        form = ".3g"
    return format(value * factor, form).replace("-", "−") + (suffix if unit else "")


def value(row: Row) -> str:
    return number(row.metric, row.value)


def interval(row: Row) -> str:
    low, high = (number(row.metric, bound, unit=False) for bound in row.bounds)
    return f"{low} to {high}" if low[0] in "−+" else f"{low}–{high}"


def scored(row: Row) -> str:
    return f"{value(row)} ({interval(row)})"


def headline(row: Row) -> str:
    """In Markdown, with the value in bold."""
    return f"**{value(row)}** ({interval(row)})"


def points(difference: float) -> str:
    """A difference between two shares."""
    return f"{abs(difference) * 100:.1f}\u00a0points"


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)


def literal(text: str) -> str:
    """A user's text, to stand in Markdown. Anything but plain words goes into a code span, where nothing is markup."""
    if re.fullmatch(r"[^\W_]+(?:[ _-][^\W_]+)*", text):
        return text
    return "`" + (" ".join(text.replace("`", "'").split()) or "?") + "`"


def plain(markdown: str) -> str:
    """One of our sentences without its markup."""
    return "".join(part if index % 2 else part.replace("**", "") for index, part in enumerate(markdown.split("`")))


def in_sentence(name: str) -> str:
    """A name from `NAMES` as it stands in the middle of a sentence."""
    title = NAMES[name]
    if name == "newton":
        return f"the {title}"
    return title if any(letter.isupper() for letter in title[1:]) or name == "marvell" else title.lower()


def model_name(name: str) -> str:
    """As it stands in the middle of a sentence."""
    return model_title(name).replace("Our", "our").replace("Your", "your")


def attack_name(row: Row) -> str:
    return NAMES[row["attack"]] + ", ours" * (row["attacker"] == "strong")


def byte_count(count: float) -> str:
    return f"{count / 1e6:,.1f}\u00a0MB" if count >= 1e6 else f"{count / 1e3:,.0f}\u00a0kB"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, round(seconds))} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 100 * 60 else f"{seconds / 3600:.1f} hours"


def setting_text(chosen: object, separator: str = ", ") -> str:
    """A setting's value as `--set` reads it."""
    if isinstance(chosen, list | tuple):
        return separator.join(map(setting_text, chosen))
    if isinstance(chosen, bool):
        return str(chosen).lower()
    return str(chosen).removesuffix(".0") if isinstance(chosen, float) else str(chosen)
