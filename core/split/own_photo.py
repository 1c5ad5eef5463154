"""This module sends a user's photo through a stored encoder and its decoders, in a short-lived process.

The photo goes in by standard input and the pictures come back by standard output, so none of them is ever a file.
"""

import base64
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ..data.photos import read_photo
from ..errors import LeaklabError
from ..processes import module_process
from ..results import archive
from .cut.spec import CutSpec

REFUSED = 2  # exit status
PATIENCE = 120  # seconds


@dataclass(frozen=True)
class Recovered:
    """Both are keyed `label-size`, where the label is `original` or a cut."""

    images: dict[str, bytes]  # PNG
    psnr: dict[str, float]


def send_photo(result_file: Path, content: bytes) -> Recovered:
    """Return what a server would rebuild from the picture in `content`, at every cut and size."""
    try:
        answer = subprocess.run(
            **module_process("split.own_photo", result_file), input=content, capture_output=True, timeout=PATIENCE
        )
    except subprocess.TimeoutExpired as error:
        raise LeaklabError("That picture took too long to read; choose a smaller copy.") from error
    if answer.returncode == REFUSED:
        raise LeaklabError(json.loads(answer.stdout))
    if answer.returncode:
        sys.stderr.write(answer.stderr.decode(errors="replace"))
        raise LeaklabError("That picture could not be sent through the network; the server's log says why.")
    images, psnr = json.loads(answer.stdout)
    return Recovered({name: base64.b64decode(png) for name, png in images.items()}, psnr)


def main() -> None:
    try:
        photo = read_photo(sys.stdin.buffer.read())
    except LeaklabError as error:
        print(json.dumps(str(error)))
        sys.exit(REFUSED)
    from .engine.gallery import rebuild_photo  # only now, so that a refusal does not wait for torch

    result_file = Path(sys.argv[1])
    spec = CutSpec.model_validate(archive.read_header(result_file)["spec"])
    images, psnr = rebuild_photo(spec, archive.read(result_file).weights, photo)
    print(json.dumps([{name: base64.b64encode(png).decode() for name, png in images.items()}, psnr]))


if __name__ == "__main__":
    main()
