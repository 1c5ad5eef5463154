"""What a result records of a user's own data: names and counts, and never a cell."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

OWN = "own-"  # before the hash that names such data in a spec's `dataset`
OwnName = Annotated[str, Field(pattern=f"^{OWN}[0-9a-f]{{24}}$")]


class Origin(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str  # of the file, without its folder
    rows: int  # or images
    usable: int  # those that have a target, and every secret number
    used: int
    classes: int = 2
    chosen: bool = False  # whether Leaklab chose the secret columns
    ignored: tuple[str, ...] = ()
    shown: int = 0  # images that were asked to be kept
    arguments: dict[str, str | list[str] | dict[str, str]] = {}  # of `audit`, for the roles and the reading
    in_python: bool = False  # whether the table or the embeddings came from no file

    def __hash__(self) -> int:
        return hash(self.model_dump_json())
