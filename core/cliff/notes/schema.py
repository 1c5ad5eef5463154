"""This module declares what a `cliff` result on free text holds."""

from collections.abc import Iterator

from pydantic import BaseModel

from ...base.parts import GREY, Label
from ...results import Result, Row, shown
from ...results.schema import Place, Schema, for_each_seed
from ..spec import CliffSpec, spec_of

MOST_SHOWN = 600  # A note on show has at most this many characters.
SHUFFLED = Label("shuffled", "With the vectors shuffled", GREY)
CONTROL = Label("control", "With the secret planted, and no defence", GREY)


def phrase_name(place: int) -> str:
    """Name a phrase by its place, since a result holds no word of a user's notes."""
    return f"phrase {place + 1}"


class Shown(BaseModel):
    """A note on show has its text and, behind each noise, the guesses with whether each is right."""

    text: str
    read: dict[str, list[tuple[str, bool]]]


class NoteDetails(BaseModel):
    attacked: int  # These two count people.
    known: int
    vectors: int
    width: int
    guesses: int  # for each vector
    queries: int  # If this is 0, held-out notes were the queries.
    identifiers: dict[str, int]  # So many of those attacked have their value of each column in a note.
    phrases: dict[str, int]  # So many people have a note that holds each.
    groups: dict[str, list[str]]  # Each secret column has the labels of the groups that must be tested.
    shown: dict[str, Shown] = {}
    values: dict[str, str] = {}  # It spells the phrases. For a user's notes it is never stored.

    @property
    def secrets(self) -> list[str]:
        """List the secrets that were named."""
        return [*self.identifiers, *self.phrases, *self.groups]


def details_of(result: Result) -> NoteDetails:
    return result.details_as(NoteDetails)


def best(result: Result, metric: str, **where: object) -> Row | None:
    """Return the best attack's score, which is without a defence unless the coordinates name one."""
    rows = result.select(metric, **{"defence": None} | where)  # type: ignore[arg-type]
    attacks = (row for row in rows if row["attack"] not in (SHUFFLED.name, CONTROL.name))
    return max(attacks, key=lambda row: row.value, default=None)


def _rows(result: Result) -> Iterator[Place]:
    """An attack needs enough people with its secret, so only the defences' usefulness is always there."""
    origin = result.provenance.origin
    if not (origin and origin.protected):
        releases = [(None, None), *spec_of(result).defences()]
        yield from (("search_retrieval", {"defence": name, "strength": strength}) for name, strength in releases)


SCHEMA = Schema(
    CliffSpec, lambda result: for_each_seed(result, _rows(result)), NoteDetails, shown.pictures, shown.without_own
)
