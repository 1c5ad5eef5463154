"""Pages as Streamlit's AppTest runs them."""

import json
import re
from html import unescape

from streamlit import config
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from core.base import paths
from core.studies import STUDIES

config.get_config_options()  # read from the working folder, which some tests leave
# Each AppTest would search every installed package for components, which takes longer than a page. Ours are in none.
BidiComponentManager.discover_and_register_components = lambda *_, **__: None


def opened(study, /, **query):
    app = AppTest.from_file(paths.ROOT / "pages" / "_shell.py", default_timeout=60)
    if study:
        app.run()  # which registers the pages' addresses
        app.switch_page(STUDIES[study].file if study in STUDIES else study)
    app.query_params.update(query)
    app.run()
    assert not app.exception, app.exception[0].message
    return app


def text(app):
    return " ".join(
        [element.value for element in (*app.markdown, *app.caption, *app.info, *app.text)] + html(app) + charts(app)
    )


def html(app):
    """The page's own pieces of HTML, and those of the explorer's frame that is on show."""
    frame = [re.sub(r'<button class="ll-term"[^>]*>(.*?)</button>', r"\1", each) for each in shown(app).values()]
    return [element.proto.body for element in app.get("html") if not element.proto.body.startswith("<style")] + frame


def mounted(app, kind):
    """What each of our components of that kind was given."""
    given = (json.loads(each.proto.json or each.proto.mixed.json) for each in app.get("bidi_component"))
    return [json.loads(each["text"]) for each in given if each["kind"] == kind]


def _frames_on_show(app):
    for data, position in zip(mounted(app, "frames"), mounted(app, "position"), strict=True):
        yield data, data["frames"][",".join(str(position["at"][key]) for key in data["live"])]


def shown(app):
    """The parts of the explorer, as the browser would fill them."""
    return {
        name: "".join(data["pieces"][index] for index in pieces)
        for data, frame in _frames_on_show(app)
        for name, pieces in frame["parts"].items()
    }


def answer(app, part="answer"):
    return unescape(re.sub(r"<[^>]*>", "", shown(app)[part]))


def chosen(app):
    """The option on which each of the explorer's controls stands, as it is shown."""
    (data,), (position,) = mounted(app, "frames"), mounted(app, "position")
    return {key: data["options"][key][index] for key, index in position["at"].items()}


def charts(app):
    main = [data["charts"][frame["chart"]] for data, frame in _frames_on_show(app)]
    return [json.dumps(each["figure"]) for each in (*main, *(each["chart"] for each in mounted(app, "chart")))]
