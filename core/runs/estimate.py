"""What a spec will cost: its downloads, and roughly how long it takes on two CPU cores.

The constants are fitted to timed runs on a CPU with bfloat16. Expect a factor of two either way.
"""

from itertools import pairwise

from ..data.catalogue import describe
from ..data.images import cifar10_path
from ..data.models import MODELS
from ..specs import IMAGE_DEFENCES, OTHER_ATTACKS, CliffSpec, CutSpec, NoiseSpec, Spec, SplitSpec, UnlearnSpec

START = 5  # seconds to import torch and read the data
SLOWDOWN = 2  # from that CPU to one without, such as the one that docs/performance.md names


def downloads(spec: Spec) -> list[str]:
    from ..data import acs  # these import pandas, which a page's first chart does without
    from ..data.downloads import SOURCES

    if spec.dataset in SOURCES:
        return [SOURCES[spec.dataset].about] * (not SOURCES[spec.dataset].path.exists())
    if not isinstance(spec, CliffSpec) or spec.model not in MODELS:
        return ["CIFAR-10 (170 MB)"] * (spec.dataset == "cifar10" and not cifar10_path().exists())
    model, years = MODELS[spec.model], acs.person_files()
    needed = {
        "the survey from the US Census Bureau": spec.dataset in acs.TASKS
        and not (spec.acs_year in years if spec.acs_year else years),
        f"{model.title} if it is not here yet (licence {model.licence})": model.official and not spec.weights,
        "the language model if it is not here yet": spec.generator == "llm" and spec.regime != "shadow",
    }
    return [name for name, wanted in needed.items() if wanted]


def estimate_seconds(spec: Spec) -> float:
    match spec:
        case CliffSpec():
            each = _cliff(spec)
        case CutSpec():
            each = _cut(spec)
        case NoiseSpec():
            each = _noise(spec)
        case UnlearnSpec():
            each = _unlearn(spec)
    return START + SLOWDOWN * spec.repeats * each


def _cliff(spec: CliffSpec) -> float:
    rows = describe(spec.dataset).rows
    reference, targets = min(spec.reference_rows, rows / 2), min(spec.target_rows, rows / 10)
    weights = sum(before * after for before, after in pairwise((128, *spec.hidden)))
    model = MODELS.get(spec.model, MODELS["tabpfn-small"])  # which a user's encoder is taken to be as quick as
    per_row = 2e-4 * (1 + min(spec.support_rows, rows * 0.4) / 1000) * (3 if model.family == "mitra" else 1)
    embedding = per_row * (100 if model.official else 1) * (6 * (reference + targets) + spec.queries)
    passes = 8 * spec.epochs + spec.joint_epochs  # the cascade trains about eight decoders to the joint attack's one
    published = 5e-10 * weights * reference * passes * ("published" in spec.attackers)
    strong = 2e-5 * (reference + spec.queries) * spec.strong_epochs * ("strong" in spec.attackers)
    others = 6e-5 * reference * spec.prior_epochs * len(set(spec.attacks) & set(OTHER_ATTACKS))
    writing = 10 * reference * (spec.generator == "llm" and spec.regime != "shadow")
    return 3 + writing + embedding + published + strong + others + len(spec.defences()) * (published / 6 + strong)


def _image_seconds(spec: SplitSpec) -> float:
    """One image through one training step."""
    return 2e-3 * (spec.width / 16) ** 1.4


def _training(spec: SplitSpec) -> float:
    return _image_seconds(spec) * min(spec.train_images, describe(spec.dataset).rows) * spec.rounds


def _inversion(spec: SplitSpec) -> float:
    """One decoder at one cut."""
    images = min(spec.decoder_images, spec.train_images, describe(spec.dataset).rows)
    return 0.6 * _image_seconds(spec) * images * spec.decoder_epochs


def _labels(spec: SplitSpec) -> float:
    """Both stages at one cut."""
    return 3e-4 * spec.width * min(spec.gradients, spec.test_images) * len(spec.attackers)


def _cut(spec: CutSpec) -> float:
    trainings = len(set(spec.methods) - {"fl", "sflv2"}) + ("sflv2" in spec.methods) * len(spec.sflv2_cuts)
    return trainings * _training(spec) + 4 * ((len(spec.attackers) + 1) * _inversion(spec) + _labels(spec))


def _noise(spec: NoiseSpec) -> float:
    inverting = len(spec.attackers) * _inversion(spec)
    attacks = [inverting if name in IMAGE_DEFENCES else _labels(spec) for name, _ in spec.defences()]
    return (len(attacks) + 1) * 1.2 * _training(spec) + sum(attacks) + inverting + _labels(spec)


def _unlearn(spec: UnlearnSpec) -> float:
    rows, cases = (
        min(spec.rows, describe(spec.dataset).rows),
        {"rows": len(spec.rates), "columns": 4}.get(spec.forget, 1),
    )
    audited = spec.shadows > 0 and spec.forget != "columns"
    worlds = 1.5 + 2 * (spec.shadows / spec.repeats + spec.audits) * audited
    if spec.model == "forest":
        return worlds * (1 + 2 * cases) * spec.trees * (2e-4 * spec.clients * spec.shards + 5e-7 * rows)
    tries = (spec.step_sizes if spec.tune else 1) * (1 if spec.forget == "columns" else 4)
    steps = ((3 + cases) * spec.rounds + cases * tries * spec.unlearning_rounds) * spec.local_steps
    return worlds * 3e-9 * rows * steps
