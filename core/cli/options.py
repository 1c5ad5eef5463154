"""This module defines the arguments that several commands take."""

from typing import Annotated

import typer

from ..studies import STUDIES

STUDY_NAMES = f"One of {', '.join(STUDIES)}."
Study = Annotated[str, typer.Argument(metavar="STUDY", help=STUDY_NAMES)]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="quick (the default), standard or paper.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
Device = Annotated[str | None, typer.Option(metavar="NAME", help="auto, cpu, cuda or mps.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Records = Annotated[bool, typer.Option("--records", help="Include the example records that the result holds.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that this command did not write.")]


def given(**options: str | None) -> dict[str, str]:
    return {name: value for name, value in options.items() if value is not None}
