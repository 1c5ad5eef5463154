"""This module names runs in plain text, so that two lines of a list differ wherever their runs do."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from ..base.spec import OWN, Spec
from ..data.catalogue import describe
from ..results import Origin, Result
from ..results.store import Entry
from ..studies import STUDIES
from ..views.words import setting_text

SHORT = 6  # This many letters of a hash tell two apart.


@dataclass(frozen=True)
class Run:
    """This class holds what is known of a result or a job without opening it."""

    key: str
    spec: Spec
    origin: Origin | None
    bundled: bool = False
    model_hash: str | None = None

    @classmethod
    def of(cls, stored: Entry | Result) -> Self:
        bundled, made = isinstance(stored, Entry) and stored.bundled, stored.provenance
        return cls(stored.key, stored.spec, made.origin, bundled, made.model_hash)

    @cached_property
    def label(self) -> str:
        """Name the data, the case and any file of embeddings."""
        embeddings = [self.arguments["embeddings"]] if "embeddings" in self.arguments else []
        embeddings += ["after protection"] if self.origin and self.origin.protected else []
        case = STUDIES[self.spec.study].describe(self.spec, self.bundled)
        return " · ".join([describe(self.spec.dataset, self.origin).title, *case, *embeddings])

    @property
    def full_label(self) -> str:
        """Add what the study's page has menus for, and an audit's secret columns."""
        study = STUDIES[self.spec.study]
        facets = (study.titles[getattr(self.spec, name)].lower() for name in study.menus)
        secret = [self.arguments["sensitive"]] if "sensitive" in self.arguments else []
        return " · ".join([self.label, *facets, *secret])

    @cached_property
    def arguments(self) -> dict[str, str]:
        """Return an audit's roles and its options for reading."""
        return {name: _text(given) for name, given in (self.origin.arguments if self.origin else {}).items()}

    @cached_property
    def settings(self) -> dict[str, str]:
        """Leave out the settings that take any text, since such a text may be a cell."""
        named = {*STUDIES[self.spec.study].titles, self.spec.preset}
        values = self.spec.identity().items()
        return {name: setting_text(value) for name, value in values if not isinstance(value, str) or value in named}

    @property
    def hashes(self) -> dict[str, str]:
        """Return short hashes of a user's inputs, which tell apart two files of one name."""
        if not self.spec.is_own:
            return {}
        hashes = {
            "embeddings hash": self.origin.embeddings_hash if self.origin else "",
            "data hash": self.spec.dataset.removeprefix(OWN),
            "model hash": self.model_hash,
        }
        return {name: digest[:SHORT] for name, digest in hashes.items() if digest}


def _text(given: str | list[str] | dict[str, str]) -> str:
    if isinstance(given, dict):
        return ", ".join(f"{column}={kind}" for column, kind in given.items())
    return given if isinstance(given, str) else ", ".join(each or '""' for each in given)


@lru_cache(maxsize=20_000)
def run_of(entry: Entry) -> Run:
    """A page names every result that it lists each time it runs, so each one's settings are put into words once."""
    return Run.of(entry)


def label(entry: Entry) -> str:
    return run_of(entry).label


def told_apart(labels: Mapping[str, str], entries: Sequence[Entry]) -> dict[str, str]:
    """Add what differs to the labels that several results share. The labels are given by the results' keys."""
    return _told_apart(labels, [run_of(entry) for entry in entries])


def full_labels(runs: Sequence[Run]) -> dict[str, str]:
    return _told_apart({run.key: run.full_label for run in runs}, runs)


def _told_apart(labels: Mapping[str, str], runs: Sequence[Run]) -> dict[str, str]:
    apart = differences(runs, lambda run: labels[run.key])
    return {key: " · ".join([text, *apart[key]]) for key, text in labels.items()}


def differences(runs: Sequence[Run], shown: Callable[[Run], Hashable]) -> dict[str, list[str]]:
    """Return by key, the phrases that tell each run from the others of which the same is `shown`."""
    alike = defaultdict(list)
    for run in runs:
        alike[shown(run)].append(run)
    return {key: phrases for group in alike.values() for key, phrases in _differences(group).items()}


def _differences(runs: Sequence[Run]) -> dict[str, list[str]]:
    """Name the first fact in which the runs differ, and go on among those that it leaves alike."""
    if len(runs) == 1:
        return {runs[0].key: []}
    facts = [run.arguments | run.settings | run.hashes for run in runs]
    names = {name: None for part in ("arguments", "settings", "hashes") for run in runs for name in getattr(run, part)}
    name = next((name for name in names if len({each.get(name) for each in facts}) > 1), None)
    if name is None:
        return {run.key: [run.key[-SHORT:]] for run in runs}
    alike = defaultdict(list)
    for run, each in zip(runs, facts, strict=True):
        alike[f"{name} {each.get(name) or 'none'}"].append(run)
    return {key: [phrase, *more] for phrase, group in alike.items() for key, more in _differences(group).items()}
