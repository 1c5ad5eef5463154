"""A study's results at hand, for the comparisons that no single run holds."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from ..data.models import MODELS, PAPERS_MODEL
from ..errors import LeaklabError
from ..specs import CASE, Provenance, Result, Spec, options


class Stored(Protocol):
    @property
    def spec(self) -> Spec: ...

    @property
    def provenance(self) -> Provenance: ...

    def load(self) -> Result: ...


@dataclass(frozen=True)
class Shelf:
    entries: Sequence[Stored]  # of several results for one case, the first is used

    def each(self, **case: str) -> Iterator[Result]:
        """Of the catalogue's data. A damaged result is passed over here, and named when it is opened."""
        for entry in self.entries:
            if not entry.spec.is_own and all(getattr(entry.spec, name) == wanted for name, wanted in case.items()):
                with suppress(LeaklabError):
                    yield entry.load()

    def varying(self, result: Result, field: str) -> dict[str, Result]:
        """The result, and those that differ from it in one of the settings that name a case."""
        case = {name: getattr(result.spec, name) for name in CASE if hasattr(result.spec, name)}
        found = {
            option: result if option == case[field] else next(self.each(**case | {field: option}), None)
            for option in options(type(result.spec), field)
        }
        return {option: each for option, each in found.items() if each}

    def nearest_to_paper(self, dataset: str, regime: str, family: str = "tabpfn") -> Result | None:
        """With the paper's attacker, and on its model, or else another official one, or else ours."""
        names = [name for name, model in MODELS.items() if model.family == family]
        names.sort(key=lambda name: (name != PAPERS_MODEL, not MODELS[name].official))
        found = (result for name in names for result in self.each(dataset=dataset, model=name, regime=regime))
        return next((result for result in found if "published" in result.details), None)
