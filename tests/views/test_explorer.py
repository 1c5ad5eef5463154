"""The explorer's frames, and the plainness of what they say."""

import re
from html import unescape

import pytest

from core.results.store import BUNDLED, usual_first
from core.studies import STUDIES, open_store, scene_of
from core.views.explorer import explorer_data
from core.views.glossary import Glossary
from core.views.html import Html
from core.views.words import plain

from ..pages.app import html, opened, text

JARGON = r"\b(dB|AUC|PSNR|SSIM|F1|NMAE|TPR|PPV|[Ee]psilon|[Ss]igma|[Gg]radients?|[Aa]ctivations|[Ee]mbeddings?|"
JARGON += r"[Bb]aselines?|[Pp]robes?|[Dd]ecoders?|[Cc]anaries|[Ss]hards?|FedAvg|PCA|SFLV1|[Ss]hadow models)\b"


def bundled(study):
    return [entry.load() for entry in usual_first(open_store([BUNDLED]).find(study))]


def assert_plain(answer):
    words = plain(answer)
    assert len(words.split()) <= 30, words
    assert len(re.findall(r"\d[\d,.]*", words)) <= 2, words
    assert not re.search(rf"[()\[\]]|{JARGON}|\bsafe\b", words), words


@pytest.mark.parametrize("study", STUDIES)
def test_every_answer_is_plain(study, tiny):
    usual, *others = bundled(study)
    for scene in map(scene_of, (usual, tiny(study), *others)):
        moves = [{}]
        if scene.result is usual:
            moves += [{key: option} for key, control in scene.controls.items() for option in control.options]
        for move in moves:
            for position in scene.controls[scene.slider].options:
                assert_plain(scene.answer(scene.usual | move | {scene.slider: position}))


@pytest.mark.parametrize("study", STUDIES)
def test_every_term_on_a_page_has_a_definition(study):
    defined = Glossary(scene_of(bundled(study)[0]).terms).spellings
    for tab in opened(study).tabs:
        app = opened(study, tab=tab.label)
        words = unescape(text(app)).replace("linear-gradient(", "")  # That is a style, which nobody reads.
        used = {word.casefold() for word in re.findall(JARGON, words)}
        assert used <= defined.keys(), tab.label
    assert html(app)


def test_a_term_is_marked_once_and_never_inside_markup():
    glossary = Glossary({"Cut|cuts": "A place."})
    marked = glossary.mark(Html('<p title="cut"><code>cut</code><button>cut</button> shortcut Cuts, cut</p>'))
    term = f'<button class="ll-term" data-term="{glossary.spellings["cut"]}">Cuts</button>'
    assert marked == f'<p title="cut"><code>cut</code><button>cut</button> shortcut {term}, cut</p>'


def test_frames_share_their_pictures_and_a_frame_is_the_same_whichever_controls_are_live(tiny):
    def pictures(data, choice):
        scene = "".join(data["pieces"][index] for index in data["frames"][choice]["parts"]["scene"])
        return [data["images"][int(index)] for index in re.findall(r'data-image="(\d+)"', scene)]

    scene = scene_of(tiny("cut"))
    one = explorer_data(scene, scene.usual | {"photo": "digit_2"}, ["cut"], [])
    both = explorer_data(scene, scene.usual, ["cut", "photo"], [])
    assert pictures(one, "3") == pictures(both, "3,2") != pictures(both, "3,1")
    assert len(one["images"]) == 7 + 1 + 5 * 4  # Besides seven originals and grey, each cut has two and three stages.
