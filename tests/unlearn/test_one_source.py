"""In every bundled view, the picture's count, the sentence and the scorecard say the same."""

import re

import pytest

from core.studies import open_store, scene_of
from core.unlearn.view import sentences, tables, verdicts
from core.views.html import plain_text


def cards(scene, at):
    """The verdict, the marked people, the count and the facts of each card, the original's first."""
    for card in scene.picture(at)[0].children[1:]:
        count = re.search(r"ll-count[^>]*><b>(\d+) in 100</b> ([^<]*)", card)
        yield {
            "word": re.search(r"ll-word[^>]*>([^<]*)", card)[1],
            "red": card.count("ll-tone-leak"),
            "marked": card.count("ll-tone-leak") + card.count("ll-tone-grey"),
            "count": int(count[1]) if count and "named" in count[2] else 0,
            "facts": plain_text(card.children[-1]),
        }


def verdicts_of(line):
    return [(cell.children[0].children[1], plain_text(cell.children[2])) for cell in line[1:] if cell]


def check(scene, at):
    view, said = scene.view(at), scene.answer(at)
    scorecard = dict(zip(view.models, map(verdicts_of, tables.scorecard(view).lines), strict=True))
    before, after = cards(scene, at)
    for method, card in (("original", before), (at["method"], after)):
        (useful, _), *attacks = scorecard[method][: 1 + max(1, len(view.audits))]
        words = [word for word, _ in attacks]
        assert card["marked"] == card["count"] == int((re.findall(r"(\d+) in 100 named", attacks[0][1]) or [0])[0])
        assert (card["word"] == verdicts.FOUND) == (words[0] == verdicts.FOUND)
        assert (card["word"] == verdicts.TRACES) == (words[0] != verdicts.FOUND and verdicts.FOUND in words)
        assert card["word"] in (*words, verdicts.TRACES)
        assert not card["red"] or card["word"] == verdicts.FOUND
        assert not (useful == verdicts.COLLAPSED and card["word"] == verdicts.NOT_FOUND)
    assert scorecard["original"][0][0] == verdicts.KEPT
    assert re.findall(r"the ([\d,]+) people", said) in ([], [f"{view.people:,}"])
    assert ("still remembers" in said) == (before["word"] == verdicts.FOUND)
    if "do nothing" in said:
        assert (after["word"], after["count"]) == (before["word"], before["count"])
        return
    if before["word"] in (verdicts.FOUND, verdicts.TRACES):
        assert sentences.EFFECTS[after["word"]] in said
    assert ("costs" in said) == (useful in (verdicts.WORSE, verdicts.COLLAPSED))
    for points in re.findall(r"(\d+) accuracy points", said):
        assert f"{points} {'fewer' if 'costs' in said else 'more'}" in after["facts"]


@pytest.mark.parametrize("model", ["mlp", "logistic", "forest"])
def test_every_bundled_view_tells_one_story(model):
    entries = open_store().find("unlearn", {"model": model})
    assert entries
    for entry in entries:
        scene = scene_of(entry.load())
        tunings = scene.controls["tuning"].options if "tuning" in scene.controls else [None]
        for position in scene.controls[scene.slider].options:
            for method in scene.controls["method"].options:
                for tuning in tunings:
                    check(scene, scene.usual | {scene.slider: position, "method": method, "tuning": tuning})
