"""Where a result came from, and how large a run it was."""

from ..data.catalogue import Dataset, describe
from ..data.images import CLASSES
from ..specs import OWN_MODELS, CliffSpec, Result, SplitSpec, UnlearnSpec
from .claims import at_paper_size
from .cliff import reference
from .shelf import Stored
from .words import counted, duration, in_sentence, literal, model_name


def dataset(result: Result | Stored) -> Dataset:
    return describe(result.spec.dataset, result.provenance.origin)


def title(result: Result | Stored) -> str:
    """As plain text. A user's own is their file's name."""
    return dataset(result).title


def heading(result: Result) -> str:
    """The data and the run's size, in Markdown."""
    return f"{literal(title(result))}: {size(result)}."


def classes(result: Result) -> int:
    return result.provenance.origin.classes if result.provenance.origin else CLASSES


def size(result: Result) -> str:
    spec, details = result.spec, result.details
    repeats = counted(spec.repeats, "seed")
    match spec:
        case CliffSpec():
            targets = result.select("advantage")[0].n
            survey = f"the survey of {details['acs_year']}, " if details["acs_year"] else ""
            support = f" with {details['support_rows']:,} support rows" * (spec.model not in OWN_MODELS)
            embedded = f"{survey}{model_name(spec.model)}{support}"
            return f"{embedded}, {reference(result)}, {targets:,} people attacked, {repeats}"
        case SplitSpec():
            return (
                f"ResNet-18 of width {spec.width}, {details['train_images']:,} training and "
                f"{details['test_images']:,} test images, {counted(spec.rounds, 'round')}, {repeats}"
            )
    assert isinstance(spec, UnlearnSpec)
    clients = counted(spec.clients, "skewed client" if spec.skew else "client")
    return f"{in_sentence(spec.model)}, {details['train_rows']:,} training rows, {clients}, {repeats}"


def line(result: Result) -> str:
    made = result.provenance
    reduced = "" if at_paper_size(result.spec) or result.spec.is_own else " That is not the paper's size."
    return (
        f"{heading(result)}{reduced} Ranges and bands are 95% intervals. "
        f"Computed by Leaklab {made.code_version} on {made.created[:10]}, in {duration(made.seconds)} on the "
        f"{made.device.replace('cpu', 'CPU')}. Result `{result.key}`."
    )
