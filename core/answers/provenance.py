"""Where a result came from, and how large a run it was."""

from ..data.catalogue import DATASETS
from ..specs import CliffSpec, Result, SplitSpec, UnlearnSpec
from .claims import at_paper_size
from .cliff import reference
from .words import counted, duration, in_sentence, model_name


def size(result: Result) -> str:
    spec, details = result.spec, result.details
    repeats = counted(spec.repeats, "seed")
    match spec:
        case CliffSpec():
            targets = result.select("accuracy")[0].n
            survey = f"the survey of {details['acs_year']}, " if details["acs_year"] else ""
            return (
                f"{survey}{model_name(spec.model)} with {details['support_rows']:,} support rows, "
                f"{reference(result)}, {targets:,} people attacked, {repeats}"
            )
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
    reduced = "" if at_paper_size(result.spec) else " That is not the paper's size."
    return (
        f"{DATASETS[result.spec.dataset].title}: {size(result)}.{reduced} Ranges and bands are 95% intervals. "
        f"Computed by Leaklab {made.code_version} on {made.created[:10]}, in {duration(made.seconds)} on the "
        f"{made.device.replace('cpu', 'CPU')}. Result `{result.key}`."
    )
