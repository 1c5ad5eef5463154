"""This module sends a user's photo through a result's stored networks, in a short-lived process.

The photo goes in by standard input and the pictures come back by standard output, so none of them is ever a file.
"""

import io
import subprocess
import sys
from dataclasses import replace

from ..data.photos import SIZES, read_photo, square
from ..errors import LeaklabError
from ..processes import module_process
from ..results import Findings, Result, archive
from ..results.store import header_of
from .cut.spec import CutSpec
from .noise.spec import NoiseSpec
from .parts import study_engine
from .photos import OWN_PHOTO
from .spec import SplitSpec, spec_of
from .weights import hash_weights

REFUSED = 2  # exit status
PATIENCE = 120  # seconds
SPECS: dict[str, type[SplitSpec]] = {CutSpec.study: CutSpec, NoiseSpec.study: NoiseSpec}


def with_photo(result: Result, content: bytes) -> Result:
    """Return a copy of the result whose pictures include the one in `content`, as it is sent and as it is rebuilt."""
    hash_weights(spec_of(result))  # This downloads a pretrained network, which may take longer than the photo may.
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
    spec = SPECS[header["study"]].model_validate(header["spec"])
    try:
        photo = read_photo(request.images[OWN_PHOTO])  # This comes first, so that a refusal does not wait for torch.
        pictures = {
            f"{OWN_PHOTO}-{size}": square(photo, size) for size in ([spec.image_size] if spec.frozen else SIZES)
        }
        images = study_engine("show_pictures", spec, request.weights, pictures)
    except LeaklabError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)
    sys.stdout.buffer.write(archive.pack({}, Findings(images=images)))


if __name__ == "__main__":
    main()
