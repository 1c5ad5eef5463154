"""This module says in words where a result came from."""

from ..data.catalogue import Dataset, describe
from ..results import Result
from ..results.store import Entry
from .claims import at_paper_size
from .words import duration


def dataset(result: Result | Entry) -> Dataset:
    return describe(result.spec.dataset, result.provenance.origin)


def title(result: Result | Entry) -> str:
    """Return the data's title as plain text. A user's own data has the name of their file."""
    return dataset(result).title


def how_made(result: Result) -> str:
    made = result.provenance
    reduced = "" if at_paper_size(result.spec) or result.spec.is_own else "That is not the paper's size. "
    return (
        f"{reduced}Ranges and bands are 95% intervals. "
        f"Computed by Leaklab {made.code_version} on {made.created[:10]}, in {duration(made.seconds)} on the "
        f"{made.device.replace('cpu', 'CPU')}. Result `{result.key}`."
    )
