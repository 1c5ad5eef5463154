"""This module defines what a `cliff` result holds besides its scores."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from ..results import Result

NOISY = "noise-"  # With a strength, this names the details and the embeddings behind that noise.
Cells = dict[str, str]  # These are a row's values by the columns' names, as they are shown.
Correspondence = Literal["shown", "partial", "none"]  # It says whether the table can be read from the embeddings.


class Record(BaseModel):
    known: Cells
    hidden: Cells


class Cascade(BaseModel):
    """The first three lists have an entry for each K."""

    orders: list[list[str]]
    recovered: list[list[Cells]]
    read: list[list[int]] = []  # These are the people in the crowd whose every secret is read.
    risks: list[dict[str, bool | int | str | None]] = []


class Crowd(BaseModel):
    """This is what became of the first targets. Behind noise, the details hold one for each strength."""

    found: list[list[int]] = []  # at each K
    published: Cascade | None = None
    strong: Cascade | None = None

    def of(self, attacker: str) -> Cascade:
        cascade: Cascade = getattr(self, attacker)
        return cascade


class Coverage(BaseModel):
    """This is the engine's own record of what an audit covered. Its dictionaries go by the secrets' names."""

    too_few: dict[str, list[str]]  # These are the labels of the groups that too few people hold.
    blank: dict[str, int]  # So many of the targets have no value to score.
    truncated: int  # The encoder read only the start of so many rows' sentences.
    correspondence: Correspondence | None  # It is None where Leaklab made the embeddings itself.


class Details(Crowd):
    model_config = ConfigDict(extra="allow")

    generator: str | None
    real_rows: int
    support_rows: int
    reference_rows: int
    acs_year: int | None
    known: list[str]
    ignored: list[str]
    untested: dict[str, int] = {}  # For a secret, this counts the values that the verdict leaves out as too rare.
    coverage: Coverage | None = None
    fewer_queries: int | None = None  # This is set where memory allowed fewer than the spec asks for.
    subgroups: dict[str, str] = {}  # For a user's data with records, this names the values behind the labels.
    values: dict[str, dict[str, str]] = {}  # It spells the values behind the groups' labels, and is never stored.
    records: list[Record]

    def behind(self, noise: float) -> Crowd:
        """Return what became of the first targets behind that much noise."""
        return Crowd.model_validate((self.model_extra or {}).get(f"{NOISY}{noise:g}", {})) if noise else self

    @model_validator(mode="after")
    def _covers_every_k(self) -> Self:
        for cascade in filter(None, (self.published, self.strong)):
            recovered = [len(rows) for rows in cascade.recovered]
            if len(cascade.orders) != len(self.known) + 1 or sum(recovered) != len(cascade.orders) * len(self.records):
                raise ValueError("A cascade must have an order and the recovered records at each K.")
        for name, crowd in (self.model_extra or {}).items():
            if name.startswith(NOISY):
                Crowd.model_validate(crowd)
        return self


def details_of(result: Result) -> Details:
    return result.details_as(Details)
