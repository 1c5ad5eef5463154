"""This module sends a user's photo through a result's stored networks, in a short-lived process.

The photo goes in by standard input and the pictures come back by standard output, so none of them is ever a file.
"""

import io
import subprocess
import sys
from dataclasses import replace

from ..data.photos import SIZES, read_photo, square
from ..errors import LeaklabError
from ..parts import Deferred
from ..processes import module_process
from ..results import Findings, Result, archive
from ..results.store import header_of
from ..spec import Spec
from .cut.spec import CutSpec
from .noise.spec import NoiseSpec
from .parts import engine
from .photos import OWN_PHOTO

REFUSED = 2  # exit status
PATIENCE = 120  # seconds
SHOWN_BY: dict[str, tuple[type[Spec], Deferred]] = {
    CutSpec.study: (CutSpec, engine("cut_study:show_pictures")),
    NoiseSpec.study: (NoiseSpec, engine("noise_study:show_pictures")),
}


def with_photo(result: Result, content: bytes) -> Result:
    """Return a copy of the result whose pictures include the one in `content`, as it is sent and as it is rebuilt."""
    request = archive.pack(header_of(result), Findings(images={OWN_PHOTO: content}, weights=result.weights))
    try:
        answer = subprocess.run(
            **module_process("split.own_photo"), input=request, capture_output=True, timeout=PATIENCE
        )
    except subprocess.TimeoutExpired as error:
        raise LeaklabError("That picture took too long to read; choose a smaller copy.") from error
    if answer.returncode == REFUSED:
        raise LeaklabError(answer.stdout.decode())
    if answer.returncode:
        sys.stderr.write(answer.stderr.decode(errors="replace"))
        raise LeaklabError("That picture could not be sent through the network; the server's log says why.")
    return replace(result, images=archive.read(io.BytesIO(answer.stdout)).images | result.images)


def main() -> None:
    packed = io.BytesIO(sys.stdin.buffer.read())
    header, request = archive.read_header(packed), archive.read(packed)
    try:
        photo = read_photo(request.images[OWN_PHOTO])  # This comes first, so that a refusal does not wait for torch.
    except LeaklabError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)
    kind, show_pictures = SHOWN_BY[header["study"]]
    pictures = {f"{OWN_PHOTO}-{size}": square(photo, size) for size in SIZES}
    images = show_pictures(kind.model_validate(header["spec"]), request.weights, pictures)
    sys.stdout.buffer.write(archive.pack({}, Findings(images=images)))


if __name__ == "__main__":
    main()
