import io

import numpy as np
import pytest
from PIL import Image

from core import LeaklabError
from core.data.photos import MOST_PIXELS, bundled_photo, read_photo, square

CAT = bundled_photo("chelsea")


def saved(image, kind="PNG", **options):
    content = io.BytesIO()
    image.save(content, kind, **options)
    return content.getvalue()


def assert_looks_like(content, expected, tolerance=3):
    difference = square(read_photo(content), 128).astype(int) - square(expected.convert("RGB"), 128)
    assert np.abs(difference).mean() < tolerance


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "GIF"])
def test_each_stated_format_opens(kind):
    assert_looks_like(saved(CAT, kind, quality=95) if kind != "TIFF" else saved(CAT, kind), CAT)


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(3, Image.Transpose.ROTATE_180), (6, Image.Transpose.ROTATE_90), (8, Image.Transpose.ROTATE_270)],
)
def test_a_photo_rotated_by_exif_comes_out_upright(orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    assert_looks_like(saved(CAT.transpose(stored), "JPEG", quality=95, exif=exif), CAT)


def test_grey_photos_of_8_and_16_bits():
    grey = CAT.convert("L")
    assert_looks_like(saved(grey, "JPEG", quality=95), grey)
    assert_looks_like(saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)), grey)


def test_cmyk():
    assert_looks_like(saved(CAT.convert("CMYK"), "JPEG", quality=95), CAT)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_becomes_white(mode):
    sticker = Image.new("RGBA", (40, 40), (0, 0, 0, 0))
    sticker.paste((0, 0, 0, 255), (20, 0, 40, 40))
    photo = read_photo(saved(sticker.convert(mode)))
    assert (photo.getpixel((5, 5)), photo.getpixel((35, 5))) == ((255, 255, 255), (0, 0, 0))


def test_a_very_wide_photo_gives_its_centre_unsquashed():
    panorama = Image.new("RGB", (128 * 151, 128), "red")
    panorama.paste(CAT, (128 * 75, 0))
    assert_looks_like(saved(panorama), CAT)


@pytest.mark.parametrize("size", [(1, 1), (9000, 1), (1, 9000)])
def test_a_sliver_still_gives_a_square(size):
    assert (square(read_photo(saved(Image.new("RGB", size, "blue"))), 32) == (0, 0, 255)).all()


@pytest.mark.parametrize("content", [b"", b"name,age\n", b"%PDF-1.7", b"<svg/>", saved(CAT, "JPEG")[:2000]])
def test_a_file_that_is_no_whole_picture_gets_one_sentence(content):
    with pytest.raises(LeaklabError, match=r"^That file is not a whole [^.]*picture\.$"):
        read_photo(content)


@pytest.mark.parametrize("side", [8001, 14_000])  # the second is past Pillow's own limit too
def test_a_picture_past_the_pixel_limit_is_refused_by_its_header(side):
    assert side**2 > MOST_PIXELS
    with pytest.raises(LeaklabError, match="more than 64 million pixels"):
        read_photo(saved(Image.new("1", (side, side)))[:200])
