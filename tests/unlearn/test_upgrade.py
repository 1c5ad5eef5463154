"""A plain metric is the run on show, also in what earlier releases stored."""

import pytest

from core import LeaklabError, load
from core.lessons.reading import read_lesson
from core.lessons.steps import fill
from core.results import archive
from core.studies import open_store, scene_of

from ..earlier import REVISIONS

CASE = {"dataset": "german", "model": "logistic", "forget": "rows", "skew": 0}
AT = {"method": "gradient_ascent", "rate": 0.05}
LESSON = """# Ascent
{declared}
Page: unlearning
Result: dataset=german model=logistic forget=rows skew=0

## One
Guess: What is it? {{{metric} method={method} rate=0.05}}
Answer: So.
"""


@pytest.fixture(scope="module")
def earlier():
    return open_store([REVISIONS]).find("unlearn", CASE)[0]


def test_a_stored_result_keeps_each_number_under_its_new_name(earlier):
    stored, result = archive.read(earlier.path), earlier.load()
    was = {row.metric: row.value for row in stored.rows if row.at == AT}
    now = {row.metric: row.value for row in result.rows if row.at == AT}
    assert (now["f1"], now["tuned_f1"], now["step_size"]) == (was["untuned_f1"], was["f1"], was["step_size"])
    assert now["f1"] != now["tuned_f1"]
    assert [row.value for row in result.rows] == [row.value for row in stored.rows]
    for name in ("f1_curves", "seconds"):
        then, today = stored.details[name][0], result.details[name][0]
        assert (today["kl"], today["tuned_kl"], today["retrain"]) == (then["untuned_kl"], then["kl"], then["retrain"])


def test_an_upgraded_result_is_the_same_when_it_is_stored_again(earlier):
    open_store().save(result := earlier.load())
    again = load(result.key)
    assert again is not result
    assert (again.rows, again.details) == (result.rows, result.details)


@pytest.mark.parametrize(("given", "metric"), [({}, "f1"), ({"tuning": "tuned"}, "tuned_f1")])
def test_the_page_shows_the_plain_metric_unless_tuning_is_chosen(tiny, earlier, given, metric):
    for result in (tiny("unlearn"), earlier.load()):
        scene = scene_of(result)
        assert scene.view(scene.choices(given)).score("f1", "gradient_ascent") == result.one(metric, **AT)


def quoted(folder, declared, metric, method="gradient_ascent"):
    (folder / "mine.md").write_text(LESSON.format(declared=declared, metric=metric, method=method), encoding="utf-8")
    (step,) = fill(read_lesson(folder / "mine.md"), open_store())
    assert not step.text
    return step.guess.measured.metric


@pytest.mark.parametrize(
    ("declared", "metric", "method", "meant"),
    [
        ("", "f1", "kl", "tuned_f1"),
        ("", "untuned_f1", "kl", "f1"),
        ("", "f1", "retrain", "f1"),
        ("", "did_nothing", "kl", "did_nothing"),
        ("Format: 2", "f1", "kl", "f1"),
        ("format : 2 ", "tuned_f1", "kl", "tuned_f1"),
    ],
)
def test_a_lesson_without_a_format_is_translated(tmp_path, declared, metric, method, meant):
    assert quoted(tmp_path, declared, metric, method) == meant


def test_a_lesson_of_a_later_format_is_refused(tmp_path):
    with pytest.raises(LeaklabError, match=r"line 2: .*upgrade"):
        quoted(tmp_path, "Format: 3", "f1")
