"""This module writes the overview and the explorers as static files, which work from a disk or from any web host."""

import json
from collections.abc import Sequence
from pathlib import Path

from .. import paths
from ..errors import LeaklabError
from ..files import write_atomically
from ..results import Result
from ..results.store import BUNDLED, first_whole, usual_first
from ..studies import STUDIES, holds_records, open_store, scene_of, without_records
from ..views import provenance, static
from ..views.explorer import explorer_data, indices
from ..views.html import Html, sentence, tag
from ..views.scene import Scene
from . import overview

# The browser itself refuses to fetch anything from another host.
POLICY = "default-src 'none'; img-src 'self' file: data: blob:; style-src 'self' file: 'unsafe-inline'; "
POLICY += "script-src 'self' file:"
GENERATOR = Html('<meta name="generator" content="Leaklab">')


def write_site(folder: Path, named: Sequence[Result] = (), records: bool = False) -> None:
    """Each page shows its usual bundled result, or else the named one. That holds no record unless `records` is set."""
    index = folder / "index.html"
    if index.is_file() and GENERATOR.encode() not in index.read_bytes():
        raise LeaklabError(f"{index} was not written by Leaklab; choose another folder, so that it is not lost.")
    for name, content in site_files(_scenes(named, records)).items():
        write_atomically(folder / name, content)


def _scenes(named: Sequence[Result], records: bool) -> list[Scene]:
    chosen = {result.study: result if records else without_records(result) for result in named}
    if len(chosen) < len(named):
        raise LeaklabError("A site has one page for each study; name at most one result of each.")
    for study in STUDIES.keys() - chosen.keys():
        if entry := first_whole(usual_first(open_store([BUNDLED]).find(study))):
            chosen[study] = entry.load()
    return [scene_of(chosen[study]) for study in STUDIES if study in chosen]


def site_files(scenes: Sequence[Scene]) -> dict[str, bytes]:
    def beside(name: str) -> str:
        return Path(__file__).with_name(name).read_text(encoding="utf-8")

    texts = {
        "index.html": _page("index.html", overview.TITLE, scenes, *_overview(scenes)),
        **{
            _file(each): _page(_file(each), STUDIES[each.result.study].question, scenes, *_study(each))
            for each in scenes
        },
        "leaklab.css": static.styles() + beside("site.css"),
        "leaklab.js": static.scripts() + beside("site.js"),
    }
    copied = (static.plotly_file(), paths.ASSETS / "logo.svg", paths.ASSETS / "icon.svg")
    return {name: text.encode() for name, text in texts.items()} | {file.name: file.read_bytes() for file in copied}


def _file(scene: Scene) -> str:
    return f"{STUDIES[scene.result.study].path}.html"


def _page(file: str, title: str, scenes: Sequence[Scene], *content: Html) -> str:
    titles = {"index.html": "Overview"} | {_file(scene): STUDIES[scene.result.study].title for scene in scenes}
    links = (
        tag("a", "", name, href=each, aria_current="page" if each == file else "") for each, name in titles.items()
    )
    head = (
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html('<meta http-equiv="Content-Security-Policy" content="{}">').format(POLICY),
        GENERATOR,
        tag("title", "", f"{titles[file]} · Leaklab"),
        Html('<link rel="icon" href="icon.svg"><link rel="stylesheet" href="leaklab.css">'),
    )
    navigation = tag("nav", "", tag("img", "", src="logo.svg", alt="Leaklab"), *links)
    body = tag("body", "", navigation, tag("main", "", tag("h1", "", title), *content))
    return f"<!doctype html>{tag('html', '', tag('head', '', *head), body, lang='en')}"


def _overview(scenes: Sequence[Scene]) -> list[Html]:
    def card(scene: Scene) -> Html:
        study, (finding, picture) = STUDIES[scene.result.study], scene.teaser()
        size, link = tag("div", "size", sentence(scene.heading())), tag("a", "", f"{study.title} →", href=_file(scene))
        return tag("section", "", tag("h2", "", study.question), sentence(finding), picture, size, link)

    return [tag("p", "lead", overview.LEAD), tag("div", "cards", *map(card, scenes))]


def _study(scene: Scene) -> list[Html]:
    live = [scene.slider, *(key for key, control in scene.controls.items() if control.on_site)]
    data = explorer_data(scene, scene.usual, live, live) | {
        "start": indices(scene, scene.usual),
        "plotly": static.PLOTLY,
    }
    frames = Html(json.dumps(data).replace("<", "\\u003c"))  # No text in it can then end the script.
    summary, dataset = scene.summary(), provenance.dataset(scene.result)
    notes = [scene.provenance_line(), *scene.notes()]
    if dataset.credit:
        notes.append(f"Data: {dataset.title}, by {dataset.credit}. {scene.credit}")
    if holds_records(scene.result):
        notes.insert(0, "**This page holds records from your data.**")
    about = {"Who the attacker is": [summary.attacker], "Limits": summary.limits}
    return [
        tag("div", "ll-explorer", tag("noscript", "", sentence(scene.answer(scene.usual)))),
        tag(
            "div",
            "about",
            *(tag("section", "", tag("h2", "", name), *map(sentence, said)) for name, said in about.items()),
        ),
        tag("footer", "", sentence(" ".join(notes))),
        tag("script", "", frames, type="application/json", id="frames"),
        tag("script", "", src="leaklab.js"),
    ]
