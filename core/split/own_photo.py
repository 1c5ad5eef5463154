"""This module sends a user's photo through a result's stored networks, in a short-lived process.

The photo goes in by standard input and the pictures come back by standard output, so none of them is ever a file.
"""

import io
import subprocess
from dataclasses import replace

from ..base.errors import LeaklabError
from ..base.processes import answer, ask
from ..data.photos import SIZES, read_photo, square
from ..results import Findings, Result, archive
from ..results.store import header_of
from .cut.spec import CutSpec
from .noise.spec import NoiseSpec
from .parts import study_engine
from .photos import OWN_PHOTO
from .spec import SplitSpec, spec_of
from .weights import weights_file

PATIENCE = 120  # seconds
SPECS: dict[str, type[SplitSpec]] = {CutSpec.study: CutSpec, NoiseSpec.study: NoiseSpec}


def with_photo(result: Result, content: bytes) -> Result:
    """Return a copy of the result whose pictures include the one in `content`, as it is sent and as it is rebuilt."""
    weights_file(spec_of(result))  # This downloads a pretrained network, which may take longer than the photo may.
    request = archive.pack(header_of(result), Findings(images={OWN_PHOTO: content}, weights=result.weights))
    try:
        reply = ask("split.own_photo", request, "That picture could not be sent through the network", PATIENCE)
    except subprocess.TimeoutExpired as error:
        raise LeaklabError("That picture took too long to read; choose a smaller copy.") from error
    return replace(result, images=archive.read(io.BytesIO(reply)).images | result.images)


def _reply(content: bytes) -> bytes:
    packed = io.BytesIO(content)
    header, request = archive.read_header(packed), archive.read(packed)
    spec = SPECS[header["study"]].model_validate(header["spec"])
    photo = read_photo(request.images[OWN_PHOTO])  # This comes first, so that a refusal does not wait for torch.
    pictures = {f"{OWN_PHOTO}-{size}": square(photo, size) for size in ([spec.image_size] if spec.frozen else SIZES)}
    return archive.pack({}, Findings(images=study_engine("show_pictures", spec, request.weights, pictures)))


if __name__ == "__main__":
    answer(_reply)
