"""This module words what both split-learning studies say about a result."""

from ..data.images import CLASSES, SIZE
from ..results import Result, Row
from ..views.words import counted, scored
from .parts import NETWORKS
from .spec import SplitSpec, spec_of

LIKENESS = ((35, "almost perfectly"), (26, "clearly"), (18, "recognisably"))  # Each word holds from that many dB up.
PUBLISHED = "Published, at width 64"
SERVER = (
    "The server, which gets the client's activations. It trains a decoder from activations to pixels, and is scored "
    "on images that it has not seen, beside the mean image. In a second setting the server keeps the labels, and the "
    "client reads them from the gradients, beside guessing the commonest."
)


def describe(spec: SplitSpec, bundled: bool) -> list[str]:
    return [f"{spec.preset} run", f"width {spec.width}"]


def classes(result: Result) -> int:
    return result.provenance.origin.classes if result.provenance.origin else CLASSES


def shapes(result: Result) -> list[tuple[int, int, int]]:
    """Return the activations' shape at each cut. Release 0.1.0 stored none, and always ran its ResNet-18."""
    released = [(spec_of(result).width * scale, SIZE // scale, SIZE // scale) for scale in (1, 1, 2, 4)]
    return result.details.get("shapes", released)


def decoders(result: Result) -> list[str]:
    """Return the run's decoders, starting with the one whose pictures are shown first."""
    spec = spec_of(result)
    return sorted(spec.chosen_decoders, key=lambda name: name != spec.best_decoder)


def labelled_counts(result: Result, stage: str = "finished") -> list[int]:
    return result.positions("labelled", "label_accuracy", stage=stage)


def mean_image(result: Result, metric: str = "psnr") -> Row:
    return result.select(metric, attack="mean_image")[0]


def label_guess(result: Result, stage: str = "finished") -> Row:
    return next(row for row in result.select("label_accuracy", attack="guess", stage=stage) if not row["defence"])


def likeness(psnr: Row, baseline: Row) -> str:
    if not psnr.exceeds(baseline):
        return "no better than a blind guess"
    return next((words for least, words in LIKENESS if psnr.value >= least), "only roughly")


def network_name(spec: SplitSpec) -> str:
    return f"{NETWORKS[spec.network].title} of width {spec.width}"


def size(result: Result) -> list[str]:
    spec, details = spec_of(result), result.details
    images = f"{details['train_images']:,} training and {details['test_images']:,} test images"
    return [network_name(spec), images, counted(spec.rounds, "round")]


def limits(result: Result) -> list[str]:
    spec, accuracy, said = spec_of(result), max(result.select("accuracy"), key=lambda row: row.value), []
    if accuracy.bounds[0] <= 1 / classes(result):
        said.append(
            f"The network did not learn the task: it is {scored(accuracy)} accurate. So its label leak and a defence's "
            "cost say little; give more images, or raise `rounds`."
        )
    return [
        *said,
        f"Images are cut to a square of 32 pixels, and the network is a {network_name(spec)}, "
        f"trained for {counted(spec.rounds, 'round')}. Another network or size may leak more or less.",
        "The attacker learns from images like yours. One who has none will do worse.",
    ]
