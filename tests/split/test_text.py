"""Wording and verdicts follow the numbers: each test plants them."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from core import Row
from core.data.photos import bundled_photo, to_png
from core.split.noise.view import frontier
from core.split.view.journeys import journey
from core.split.view.likeness import compare
from core.studies import scene_of

from ..planting import planted


@pytest.mark.parametrize(
    ("alter", "word"),
    [
        (lambda photo: photo, "almost perfectly"),
        (lambda photo: photo.filter(ImageFilter.GaussianBlur(0.6)), "clearly"),
        (lambda photo: photo.filter(ImageFilter.GaussianBlur(2)), "roughly"),
        (lambda photo: Image.effect_noise(photo.size, 50).convert("RGB"), ""),
        (lambda photo: Image.new("RGB", photo.size, "grey"), ""),
    ],
)
def test_the_word_for_a_reconstruction_follows_that_picture(alter, word):
    photo = bundled_photo("astronaut")
    assert compare(to_png(np.array(photo)), to_png(np.array(alter(photo)))).word == word


def test_a_blurred_rocket_is_not_called_recognisable_for_its_high_psnr():
    rocket = bundled_photo("rocket")
    blurred = compare(to_png(np.array(rocket)), to_png(np.array(rocket.filter(ImageFilter.GaussianBlur(3)))))
    assert (blurred.psnr > 22, blurred.word) == (True, "roughly")


@pytest.mark.parametrize(("contrast", "word", "failed"), [(0.07, "in part", False), (0.015, "", False), (0, "", True)])
def test_a_pin_that_comes_back_on_the_wrong_colours_is_no_failure(contrast, word, failed):
    card = Image.new("RGB", (224, 224), "white")
    ImageDraw.Draw(card).text((25, 90), "PIN 4821", fill="black", font=ImageFont.load_default(30))
    blotches = Image.fromarray(np.random.default_rng(0).integers(120, size=(14, 14, 3), dtype=np.uint8))
    rebuilt = contrast * np.array(card) + np.array(blotches.resize(card.size, Image.Resampling.BICUBIC)).clip(0, 125)
    likeness = compare(to_png(np.array(card)), to_png(rebuilt.astype(np.uint8)))
    assert (likeness.word, likeness.failed) == (word, failed)


def test_the_picture_follows_what_the_server_holds_and_a_visitors_photo_meets_the_chosen_attacker(tiny):
    result = tiny("cut")
    scene = scene_of(result)
    assert scene.journey(scene.usual | {"holds": "traffic"}).rebuilt == result.images["simulator-2/digit_0-32"]
    assert scene.image_score(scene.usual | {"holds": "traffic"})["attack"] == "simulator"
    own = result.spec.variant.live(result.spec, result.weights)(result.images["original/digit_0-32"])
    scene = scene_of(replace(result, images=own | result.images))
    for attacker, shown in {"strong": "strong", "published": "published", "other_images": "strong"}.items():
        at = scene.usual | {"attacker": attacker, "size": 32}
        assert scene.journey(at).rebuilt == own[f"{shown}-2/own_photo-32"]
        assert ("is stored" in scene.picture(at)[1]) == (attacker != shown)


def test_the_stages_of_learning_begin_in_grey_and_come_nearer_to_the_photo(tiny):
    learnt = journey(tiny("cut"), "digit_0", 32, "strong", 1)
    assert list(learnt.stages) == [0, 1, 4, 16]
    assert np.ptp(Image.open(io.BytesIO(learnt.stages[0]))) <= 2
    assert compare(learnt.original, learnt.stages[16]).psnr > compare(learnt.original, learnt.stages[0]).psnr + 10


def test_labels_that_are_read_as_well_without_gradients_are_no_leak(tiny):
    result = planted(tiny("cut"), "label_accuracy", 0.8, attack="probe")
    for without, words in ((0.3, "80 in 100"), (0.8, "no sign")):
        scene = scene_of(planted(result, "label_accuracy", without, attack="no_gradient"))
        assert words in scene.answer(scene.usual)
    scene = scene_of(planted(result, "label_accuracy", 0.6, 0.3, attack="no_gradient"))
    assert "too small" in scene.answer(scene.usual)
    assert "chance" in scene.tally(scene.usual)


def test_the_marks_count_the_answers_that_the_sentence_says_are_lost(tiny):
    scene = scene_of(planted(planted(tiny("noise"), "accuracy", 0.7), "accuracy", 0.58, sigma=1))
    assert re.findall(r"\*\*(\d+)", scene.answer(scene.usual)) == ["12"]
    marks = scene.picture(scene.usual)[-1]
    assert [marks.count(f'<i class="ll-tone-{tone}"') for tone in ("good", "leak", "empty")] == [58, 12, 30]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1), st.integers(0, 10))
def test_the_best_defence_is_the_least_leaky_of_those_accurate_enough(points, lowest):
    trades = [frontier.Trade("noise", 1, Row("accuracy", accuracy), Row("psnr", leak)) for accuracy, leak in points]
    best = frontier.best_defence(trades, lowest)
    least = min((leak for accuracy, leak in points if accuracy >= lowest), default=None)
    assert (best and best.leak.value) == least
    assert best is None or best.accuracy.value >= lowest
