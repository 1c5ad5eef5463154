import io

import numpy as np
import pytest
from PIL import Image

from core import LeaklabError, paths
from core.results.store import BUNDLED
from core.split.own_photo import send_photo
from core.studies import open_store


@pytest.fixture
def bundled():
    return open_store([BUNDLED]).find("cut", {"dataset": "cifar10"})[0]


def array(png):
    return np.asarray(Image.open(io.BytesIO(png))).astype(int)


def test_an_upload_comes_back_as_the_gallery_shows_the_same_photo(bundled, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    recovered = send_photo(bundled.path, (paths.ASSETS / "photos" / "coffee.png").read_bytes())
    for size in (32, 128):
        for cut in (1, 2, 3, 4):
            stored = bundled.load().images[f"strong-{cut}/coffee-{size}"]
            assert np.abs(array(recovered.images[f"{cut}-{size}"]) - array(stored)).mean() < 0.5
        assert recovered.psnr[f"1-{size}"] > recovered.psnr[f"4-{size}"]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_refusal_crosses_the_pipe_as_its_sentence(bundled):
    with pytest.raises(LeaklabError, match=r"^That file is not a whole"):
        send_photo(bundled.path, b"minutes of the meeting")
