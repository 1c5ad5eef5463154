"""Images keep their range and their classes, however they are stored."""

import io
import struct
import subprocess
import zipfile
import zlib
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core import LeaklabError
from core.data.photos import read_photo

from .people import notes_of, prepared, saved, waves, zipped

WAVES = waves()
BYTES = [saved((wave * 255).astype("u1")) for wave in WAVES]


def zip_of(contents=BYTES, path="{label}/{i}.png", more=None):
    def named(i):
        label, early = ["cat", "dog"][i % 2], i < 160
        return path.format(label=label, i=i, part="train" if early else "test", Part="Train" if early else "Valid")

    Path("set.zip").write_bytes(zipped({named(i): each for i, each in enumerate(contents)} | (more or {})))
    return "set.zip"


def read(source, **reading):
    return prepared(source, "noise", reading=reading)


def colour_png(values):
    """Pillow cannot write 16 bits a colour."""

    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = b"IHDR" + struct.pack(">IIBBBBB", values.shape[1], len(values), 16, 2, 0, 0, 0)
    lines = b"".join(b"\0" + line.astype(">u2").tobytes() for line in values)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(lines)) + chunk(b"IEND")


DEPTHS = {
    "12 bits in 16": (lambda wave: saved((wave * 4095).astype("u2")), "4095 is white"),
    "10 bits in 16": (lambda wave: saved((wave * 1023).astype("u2"), "TIFF"), "1023 is white"),
    "12 bits in 16 a colour": (lambda wave: colour_png(np.dstack([wave * 4095] * 3)), "4095 is white"),
    "16 bits in 32": (lambda wave: saved((wave * 65535).astype("i4"), "TIFF"), "65535 is white"),
    "floats to 1": (lambda wave: saved(wave.astype("f4"), "TIFF"), "1 is white"),
    "floats to 255": (lambda wave: saved((wave * 255).astype("f4"), "TIFF"), "255 is white"),
}


@cache
def of_8_bits():
    return read(zip_of()).data.content


@pytest.mark.parametrize("depth", DEPTHS)
def test_each_depth_gives_the_pixels_of_8_bits(depth):
    save, note = DEPTHS[depth]
    plain, deep = of_8_bits(), read(zip_of(map(save, WAVES)))
    assert np.abs(deep.data.content.x_train.astype(int) - plain.x_train).max() <= 2
    assert note in notes_of(deep)


def test_a_set_has_one_scale_so_a_dark_image_stays_dark():
    dimmed = [saved((wave * (4095 if i % 2 else 255)).astype("u2")) for i, wave in enumerate(WAVES)]
    images = read(zip_of(dimmed)).data.content
    assert images.x_train[images.y_train == 0].max() < 20 < images.x_train[images.y_train == 1].mean()


def test_one_photo_with_negative_values_and_a_hole_spans_black_to_white():
    scan = np.array([[-1000, 0, 1000, np.nan]], "f4")
    assert np.asarray(read_photo(saved(scan, "TIFF")))[0, :, 0].tolist() == [0, 128, 255, 0]


def test_images_of_8_and_of_16_bits_have_the_names_that_release_0_1_0_gave_them():
    assert prepared(zip_of(), "cut").spec.dataset == "own-be91f224f3b23c8e05f56256"
    deep = zip_of(saved((wave * 65535).astype("u2")) for wave in WAVES)
    assert prepared(deep, "cut").spec.dataset == "own-93fc3cb87fa94c49a1c32d05"


def test_a_zip_is_named_by_its_bytes_and_a_folder_by_the_listing_of_its_images():
    source = Path(zip_of(path="{label} set/{i}.png", more={"notes.txt": b"x"}))
    assert read(source.name).data.origin.table_sha256 == sha256(source.read_bytes()).hexdigest()
    with zipfile.ZipFile(source) as archive:
        archive.extractall("set")
    listing = "find * -name '*.png' | LC_ALL=C sort | tr '\\n' '\\0' | xargs -0 sha256sum"
    printed = subprocess.check_output(listing, shell=True, cwd="set")
    assert read("set").data.origin.listing_sha256 == sha256(printed).hexdigest()


def has_the_right_classes(job):
    """A cat's stripes run across, so its rows are even."""
    images = job.data.content
    return images.classes == 2 and ((np.ptp(images.x_train[:, 16, :, 0], axis=1) > 1) == images.y_train).all()


@pytest.mark.parametrize(
    "path",
    [
        "seg_{part}/{label}/{i}.png",
        "pets/{Part}Set/{label}/{i}.png",
        "{part}2017/{part}2017/{label}/{i}.png",
        "{label}/{part}/{i}.png",
        "{label}/{i}/scan.png",
        "{label} train/{i}.png",
    ],
)
def test_folders_that_divide_training_from_testing_are_no_classes(path):
    assert has_the_right_classes(read(zip_of(path=path)))


def test_where_either_level_could_be_the_classes_it_asks(leaklab):
    files = {f"clinic {i % 3}/{['cat', 'dog'][i % 2]}/{i}.png": each for i, each in enumerate(BYTES)}
    status, _, error = leaklab(f"audit {zip_of([], more=files)}")
    assert (status, "--classes" in error) == (2, True)
    assert has_the_right_classes(inner := read("set.zip", classes="inner"))
    assert inner.data.origin.arguments == {"classes": "inner"}
    assert read("set.zip", classes="outer").data.content.classes == 3


def test_a_set_with_training_and_test_folders_alone_has_no_classes():
    with pytest.raises(LeaklabError, match="one for each class"):
        read(zip_of(path="{part}_images/{i}.png"))


@pytest.mark.parametrize(
    ("path", "stray"),
    [
        ("{label}/{i}.png", "cover.png"),
        ("seg_{part}/{label}/{i}.png", "seg_train/sample.png"),
        ("seg_{part}/{label}/{i}.png", "seg_pred/1.png"),
    ],
)
def test_an_image_outside_every_class_is_named(path, stray):
    with pytest.raises(LeaklabError, match=f"^{stray} .* no class"):
        read(zip_of(path=path, more={stray: BYTES[0]}))


def test_a_file_that_is_no_image_is_named_to_its_owner_alone(caplog):
    notes = notes_of(read(zip_of(more={"cat/Ada.heic": b"x", "cat/Thumbs.db": b"x"})))
    assert "cat/Ada.heic" in caplog.text
    assert (": 1." in notes, "Ada" in notes) == (True, False)


def transparent():
    content = io.BytesIO()
    Image.new("RGBA", (40, 40), (255, 0, 0, 0)).save(content, "PNG")
    return content.getvalue()


@pytest.mark.parametrize(
    "contents",
    [
        lambda: [saved(np.zeros((40, 40), "u2"))] * 210,
        lambda: [saved((wave > 0.5).astype("u1")) for wave in WAVES],
        lambda: [transparent()] * 205 + BYTES[:5],
    ],
    ids=["black", "masks of 0 and 1", "transparent"],
)
def test_a_set_that_reads_as_blank_is_refused(contents):
    with pytest.raises(LeaklabError, match="read as blank"):
        read(zip_of(contents()))
