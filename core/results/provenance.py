"""This module defines where a result came from."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict

FORMAT = 1
# A page prints these fields as Markdown, and an imported result could fill them with anything.
Plain = Annotated[str, AfterValidator(lambda text: re.sub(r"[^\w .:+()-]", " ", text))]


def _inert(sentence: str) -> str:
    """Leave no markup outside the code spans, which hold the user's own text."""
    parts = re.split(r"(`[^`]+`)", " ".join(sentence.split()))
    return "".join(part if place % 2 else re.sub(r"[^\w .,;:%'()=+-]", " ", part) for place, part in enumerate(parts))


Sentence = Annotated[str, AfterValidator(_inert)]
# The reading established that the user named the secrets and the encoder, that each vector is its row's, that no two
# people were taken for one, that null vectors tell nothing, and that everyone drawn is there with all of their rows.
Fact = Literal["secrets", "encoder", "rows", "people", "nulls", "whole people"]


class Origin(BaseModel):
    """Of a user's own data, a result records names and counts, and never a cell."""

    model_config = ConfigDict(frozen=True)

    name: str  # of the file, without its folder
    rows: int  # or images
    usable: int  # those that the study could have used
    used: int
    added: int = 0  # Of those used, so many were drawn for their rare values.
    classes: int = 2
    chosen: bool = False  # whether Leaklab chose the secret columns
    ignored: tuple[str, ...] = ()
    shown: int = 0  # images that were asked to be kept
    arguments: dict[str, str | list[str] | dict[str, str]] = {}  # of `audit`, for the roles and the reading
    in_python: bool = False  # whether the table or the embeddings came from no file
    lacking: Sentence = ""  # the first rows that are not usable, in words
    unembedded: Sentence = ""  # the same, where they lack a vector
    facts: tuple[Fact, ...] = ()
    protected: bool = False  # whether the embeddings are those that `protect` made
    matching: tuple[Sentence, ...] = ()  # how a file of embeddings met the rows, in Markdown
    notes: tuple[Sentence, ...] = ()  # what else the reading changed, in Markdown
    embeddings_hash: Plain = ""  # of their numbers
    table_sha256: Plain = ""  # These two are of the files' bytes, where there were files.
    embeddings_sha256: Plain = ""
    listing_sha256: Plain = ""  # of what `sha256sum` prints for a folder's images, in the order of their paths
    weights_sha256: Plain = ""  # of the file of a user's network

    @property
    def measured(self) -> str:
        """Name the files that the result is of."""
        embeddings = self.arguments.get("embeddings", "protected embeddings" if self.protected else "")
        return f"{self.name} with {embeddings}" if embeddings else self.name

    def changed(self, **changes: Any) -> Self:
        return self.model_validate(self.model_dump() | changes)

    def having(self, facts: Mapping[Fact, bool]) -> Self:
        """Add those of the facts that hold."""
        return self.changed(facts=sorted({*self.facts, *(fact for fact, holds in facts.items() if holds)}))

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


class Provenance(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())

    format: int = FORMAT
    revision: int
    code_version: Plain
    data_hash: str
    model_hash: str | None
    seed: int
    device: Plain
    threads: int
    seconds: float
    created: Plain
    origin: Origin | None = None  # of a user's own data
