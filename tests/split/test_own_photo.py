import io

import numpy as np
import pytest
from PIL import Image

from core import LeaklabError
from core.base import paths
from core.results.store import BUNDLED
from core.split.own_photo import with_photo
from core.studies import open_store


def bundled(study):
    return open_store([BUNDLED]).find(study, {"dataset": "cifar10"})[0].load()


def array(png):
    return np.asarray(Image.open(io.BytesIO(png))).astype(int)


@pytest.mark.parametrize(
    ("study", "labels"), [("cut", ["strong-1", "strong-4", "sent-3"]), ("noise", ["noise-0", "sent-0"])]
)
def test_an_upload_comes_back_as_the_gallery_shows_the_same_photo(study, labels, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    images = with_photo(bundled(study), (paths.ASSETS / "photos" / "coffee.png").read_bytes()).images
    for label in labels:
        for size in (32, 128):
            own, stored = (array(images[f"{label}/{name}-{size}"]) for name in ("own_photo", "coffee"))
            assert np.abs(own - stored).mean() < 0.5
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_refusal_crosses_the_pipe_as_its_sentence():
    with pytest.raises(LeaklabError, match=r"^That file is not a whole"):
        with_photo(bundled("cut"), b"minutes of the meeting")
