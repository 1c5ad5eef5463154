"""This module writes the overview, the tour and the explorers as static files, for a disk or any web host."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from ..base import paths
from ..base.errors import LeaklabError
from ..base.outputs import claim
from ..results import Result
from ..results.collection import ResultCollection
from ..results.store import BUNDLED, Entry, first_whole, usual_first
from ..studies import STUDIES, holds_records, make_spec, open_store, scene_of, without_records
from ..views import provenance, static
from ..views.explorer import explorer_data, indices
from ..views.html import Html, sentence, tag
from ..views.scene import Choices, Scene
from . import overview, tour

# The browser itself refuses to fetch anything from another host.
POLICY = "default-src 'none'; img-src 'self' file: data: blob:; style-src 'self' file: 'unsafe-inline'; "
POLICY += "script-src 'self' file:"
PICTURES = ("logo.svg", "icon.svg")
GENERATOR = Html('<meta name="generator" content="Leaklab">')


def write_site(folder: Path, named: Sequence[Result] = (), records: bool = False, force: bool = False) -> None:
    """Each page shows its usual bundled result, or else the named one. That holds no record unless `records` is set."""
    files = _files(_scenes(named, records))
    outputs = [claim(folder / name, "site", force=force) for name in files]
    contents = [make() for make in files.values()]
    for output, content in zip(outputs, contents, strict=True):
        output.write(content)


def _scenes(named: Sequence[Result], records: bool) -> list[Scene]:
    """Return a scene for each kind of result of each study. The usual kind comes first."""
    chosen = {_kind(result): result if records else without_records(result) for result in named}
    if len(chosen) < len(named):
        raise LeaklabError("A site has one page for each study; name at most one result of each.")
    for study in STUDIES:
        entries = usual_first(open_store([BUNDLED]).find(study))
        for kind in dict.fromkeys(map(_kind, entries)).keys() - chosen.keys():
            if entry := first_whole([each for each in entries if _kind(each) == kind]):
                chosen[kind] = entry.load()
    scenes = sorted(map(scene_of, chosen.values()), key=lambda scene: not _is_usual(scene))
    return [scene for study in STUDIES for scene in scenes if scene.result.study == study]


def _kind(result: Result | Entry) -> tuple[str, str]:
    return result.spec.study, STUDIES[result.spec.study].kind(result.spec)


def _is_usual(scene: Scene) -> bool:
    study = STUDIES[scene.result.study]
    return study.kind(scene.result.spec) == study.kind(make_spec(study.name, {}))


def _files(scenes: Sequence[Scene]) -> dict[str, Callable[[], bytes]]:
    """Return the name of each file, with a function that makes its content."""

    def beside(name: str) -> str:
        return Path(__file__).with_name(name).read_text(encoding="utf-8")

    def study_page(scene: Scene) -> bytes:
        title, file = STUDIES[scene.result.study].question, f"{STUDIES[scene.result.study].path}.html"
        return _page(file, title, usual, _switch(scene, scenes), *_study(scene))

    slides, usual = tour.slides(), list(filter(_is_usual, scenes))
    return {
        "index.html": lambda: _page("index.html", overview.TITLE, usual, *_overview(usual, slides)),
        **{_file(each): partial(study_page, each) for each in scenes},
        **{_slide_file(index): partial(_slide, slides, index) for index in range(len(slides))},
        "leaklab.css": (static.styles() + beside("site.css")).encode,
        "leaklab.js": (static.scripts() + beside("site.js")).encode,
        **{file.name: file.read_bytes for file in (static.plotly_file(), *map(paths.ASSETS.joinpath, PICTURES))},
    }


def _file(scene: Scene) -> str:
    suffix = "" if _is_usual(scene) else f"-{_kind(scene.result)[1].lower()}"
    return f"{STUDIES[scene.result.study].path}{suffix}.html"


def _switch(scene: Scene, scenes: Sequence[Scene]) -> Html:
    """Draw the links between a study's kinds of result."""
    kinds = [each for each in scenes if each.result.study == scene.result.study]
    links = (
        tag("a", "", _kind(each.result)[1], href=_file(each), aria_current="true" * (each is scene)) for each in kinds
    )
    return tag("div", "kinds", *links) if kinds[1:] else Html()


def _slide_file(index: int) -> str:
    return f"tour-{index + 1}.html" if index else "tour.html"


def _document(title: str, *body: Html, classes: str = "") -> bytes:
    head = (
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html('<meta http-equiv="Content-Security-Policy" content="{}">').format(POLICY),
        GENERATOR,
        tag("title", "", f"{title} · Leaklab"),
        Html('<link rel="icon" href="icon.svg"><link rel="stylesheet" href="leaklab.css">'),
    )
    content = tag("body", classes, *body, tag("script", "", src="leaklab.js"))
    return f"<!doctype html>{tag('html', '', tag('head', '', *head), content, lang='en')}".encode()


def _page(file: str, title: str, scenes: Sequence[Scene], *content: Html) -> bytes:
    titles = {"index.html": "Overview", _slide_file(0): "Tour"}
    titles |= {_file(scene): STUDIES[scene.result.study].title for scene in scenes}
    links = (
        tag("a", "", name, href=each, aria_current="page" if each == file else "") for each, name in titles.items()
    )
    navigation = tag("nav", "", tag("img", "", src="logo.svg", alt="Leaklab"), *links)
    return _document(titles[file], navigation, tag("main", "", tag("h1", "", title), *content))


def _slide(slides: Sequence[tour.Slide], index: int) -> bytes:
    slide, last = slides[index], index == len(slides) - 1
    bar = (
        tag("p", "ll-kicker", slide.kicker),
        tag("small", "", f"{index + 1} of {len(slides)}"),
        tag("a", "", "Finish" if last else "Leave", href="index.html"),
        tag("a", "back", "Back", href=_slide_file(index - 1), rel="prev") if index else "",
        "" if last else tag("a", "next start", "Next", href=_slide_file(index + 1), rel="next"),
    )
    content = [tag("h1", "", slide.title), slide.above]
    if scene := slide.scene:
        content += [_explorer(scene, scene.featured), slide.below, _footer(scene)]
    return _document(slide.title, tag("nav", "", *bar), tag("main", "", *content), classes="tour")


def _overview(scenes: Sequence[Scene], slides: Sequence[tour.Slide]) -> list[Html]:
    toured = {
        slide.scene.result.study: (index, slide.scene)
        for index, slide in reversed(list(enumerate(slides)))
        if slide.scene
    }

    def card(scene: Scene) -> Html:
        study, query = STUDIES[scene.result.study], urlencode(overview.address(scene))
        links = [tag("a", "", tag("b", "", f"{study.title} →"), href=f"{_file(scene)}?{query}".rstrip("?"))]
        index, real = toured.get(study.name, (0, scene))
        if real.result.key != scene.result.key:
            links.append(tag("a", "", overview.ON_A_REAL_MODEL, href=_slide_file(index)))
        return tag("section", "", overview.card(scene), tag("div", "links", *links))

    opening = tag("div", "opening", tag("p", "", overview.LEAD), tag("a", "start", overview.TOUR, href=_slide_file(0)))
    return [opening, tag("div", "cards", *map(card, scenes))]


def _explorer(scene: Scene, start: Choices) -> Html:
    live = [scene.slider, *(key for key, control in scene.controls.items() if control.on_site)]
    data = explorer_data(scene, start, live, live) | {"start": indices(scene, start), "plotly": static.PLOTLY}
    frames = Html(re.sub(r"<(?=!|/?script)", r"\\u003c", json.dumps(data), flags=re.I))  # No text can end the script.
    root = tag("div", "ll-explorer", tag("noscript", "", sentence(scene.answer(start))))
    return root + tag("script", "", frames, type="application/json", id="frames")


def _footer(scene: Scene) -> Html:
    dataset = provenance.dataset(scene.result)
    notes = [scene.provenance_line(), *scene.notes()]
    if dataset.credit:
        notes.append(f"Data: {dataset.title}, by {dataset.credit}. {scene.credit}")
    if holds_records(scene.result):
        notes.insert(0, "**This page holds records from your data.**")
    return tag("footer", "", sentence(" ".join(notes)))


def _study(scene: Scene) -> list[Html]:
    summary = scene.summary()
    about = {"Who the attacker is": [summary.attacker], "Limits": summary.limits}
    sections = (tag("section", "", tag("h2", "", name), *map(sentence, said)) for name, said in about.items())
    bundled = ResultCollection(usual_first(open_store([BUNDLED]).find(scene.result.study)))
    further = (tag("section", "further", tag("h2", "", name), *shown) for name, shown in scene.further(bundled).items())
    return [_explorer(scene, scene.usual), *further, tag("div", "about", *sections), _footer(scene)]
