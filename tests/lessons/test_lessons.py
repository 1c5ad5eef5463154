import re

import pytest

from core import LeaklabError, Row
from core.base import paths
from core.lessons.reading import lesson_files, read_lesson
from core.lessons.steps import Choice, Estimate, fill
from core.studies import open_store
from core.views.words import scored

MANUAL = re.search(r"```markdown\n(.*?)```", (paths.ROOT / "docs" / "teaching.md").read_text("utf-8"), re.DOTALL)[1]
RELEASED = paths.ROOT / "tests" / "fixtures" / "format-1" / "lessons"
GOOD = """# Cuts
Page: cut-layer
Result: dataset=cifar10

## One
A blind guess gets {psnr attack=mean_image cut=1}.
Guess: And the server? {psnr attack=inversion attacker=strong cut=3}
Set: cut=3 attacker="Paper's attack"
Answer: Look.

## Two
Highest: Which?
- One {psnr attack=inversion attacker=strong cut=1}
- Four {psnr attack=inversion attacker=strong cut=4}
Answer: So.
"""


@pytest.fixture
def steps(tmp_path):
    def read(content, **saving):
        (tmp_path / "mine.md").write_text(content, **{"encoding": "utf-8"} | saving)
        return fill(read_lesson(tmp_path / "mine.md"), open_store())

    return read


def test_numbers_come_from_the_result_and_controls_from_the_step(steps):
    one, two = steps(GOOD)
    assert one.text == f"A blind guess gets {scored(one.result.one('psnr', attack='mean_image', cut=1))}."
    assert one.guess.measured == one.result.one("psnr", attack="inversion", attacker="strong", cut=3)
    assert (one.choices["cut"], one.choices["attacker"], two.choices["attacker"]) == (3, "published", "strong")
    assert two.guess.verdict("One").startswith("Right")


def test_the_manuals_example_works(steps):
    assert [type(step.guess) for step in steps(MANUAL)] == [Estimate, Choice, type(None)]


def test_a_file_saved_on_windows_is_the_same_lesson(steps):
    untidy = "\n" + GOOD.replace("\n", "  \n").replace("Answer:", "answer :").replace("\n- ", "\n* ")
    saved, clean = steps(untidy, encoding="utf-8-sig", newline="\r\n"), steps(GOOD)
    assert [(step.guess, step.choices, step.answer) for step in saved] == [
        (step.guess, step.choices, step.answer) for step in clean
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (GOOD, "", "line 1: A lesson starts with its title"),
        ("Page: cut-layer", "", "line 1: Below the title, name the page"),
        ("cut-layer", "cut-layr", "line 2: There is no page 'cut-layr'; did you mean 'cut-layer'"),
        ("dataset=cifar10", "dataset=digits", "line 3: No result at hand"),
        ("dataset=cifar10", "datset=cifar10", "line 3: There is no setting 'datset'"),
        ("Result:", "Set:", "line 3: This line belongs in a step"),
        ("{psnr attack=mean_image cut=1}", "{pnsr}", "line 6: There is no cut metric 'pnsr'; did you mean 'psnr'"),
        ("mean_image cut=1}", "mean_image}", "line 6: .* fits 4 numbers; say which cut"),
        ("mean_image cut=1}", "mean_image cut=9}", "line 6: The result has no"),
        ("mean_image cut=1}", "mean_image cut=1", "line 6: A brace has no partner"),
        ("mean_image cut=1}", "mean_image cut}", "line 6: The setting 'cut' needs a value"),
        ("server? {psnr attack=inversion attacker=strong cut=3}", "server?", "line 7: This line must end with"),
        ("Set: cut=3", "Set: cut=7", "line 8: There is no position of cut '7'"),
        ("Set: cut=3", "Set: cuts=3", "line 8: There is no control 'cuts'"),
        ('attack"', "attack", "line 8: A quotation mark is not closed"),
        ("Set: cut=3", "Sett: cut=3", "line 8: After a question come"),
        ("Answer: Look.", "", "line 7: This question has no line that starts with Answer"),
        ("Answer: Look.", "Lowest: Again?", "line 9: This step has its question already"),
        ("- Four {psnr attack=inversion attacker=strong cut=4}", "", "line 12: This question needs a list"),
        ("- Four", "- One", "line 12: Two of this question's choices"),
    ],
    ids=lambda given: given[:24],
)
def test_a_mistake_names_the_file_and_the_line(steps, old, new, message):
    with pytest.raises(LeaklabError, match=f"^mine.md, {message}"):
        steps(GOOD.replace(old, new))


def test_another_encoding_and_a_huge_file_are_refused(steps):
    with pytest.raises(LeaklabError, match="line 9: This is not UTF-8"):
        steps(GOOD.replace("Look", "Voilà"), encoding="cp1252")
    with pytest.raises(LeaklabError, match="100 kB at most"):
        steps(GOOD + "x" * 100_000)


def test_a_guess_is_not_called_wrong_where_the_intervals_overlap():
    rows = {name: Row("accuracy", at, at - 0.1, at + 0.1) for name, at in {"a": 0.8, "b": 0.7, "c": 0.2}.items()}
    assert [Choice("", rows, True).verdict(name)[:3] for name in "abc"] == ["Rig", "Too", "Not"]
    assert Choice("", rows, False).verdict("c").startswith("Right")


@pytest.mark.parametrize("path", lesson_files(), ids=lambda path: path.stem)
def test_a_bundled_lesson_types_no_measured_number(path):
    prose = re.sub(r"\{.*?\}|^(Set|Result):.*", "", path.read_text("utf-8"), flags=re.MULTILINE)
    assert set(re.findall(r"\d+\.\d+", prose)) <= {"0.5"}  # chance


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.md")), ids=lambda path: path.stem)
def test_a_lesson_of_the_first_release_still_runs_with_its_controls(path):
    filled, text = fill(read_lesson(path), open_store()), path.read_text("utf-8")
    named = [
        set(re.findall(r"(\w+)=", "".join(re.findall(r"^Set:.*", step, re.M)))) for step in text.split("\n## ")[1:]
    ]
    assert len(filled) == 6
    assert all(controls <= step.choices.keys() for controls, step in zip(named, filled, strict=True))
