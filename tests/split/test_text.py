"""Wording and verdicts follow the numbers: each test plants them."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from core import Row, load
from core.data.photos import bundled_photo, to_png
from core.split.noise.view import frontier
from core.split.view.journeys import compare, journey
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
    rocket = journey(load("cut-75c324624b3701a6"), "rocket", 32, "strong", 3).likeness
    assert (round(rocket.psnr, 1), rocket.word) == (20.8, "roughly")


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
