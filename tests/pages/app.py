"""Pages as Streamlit's AppTest runs them."""

from streamlit.testing.v1 import AppTest

from core import paths
from core.studies import STUDIES


def opened(study, **query):
    app = AppTest.from_file(paths.ROOT / "pages" / "_shell.py", default_timeout=60)
    if study:
        app.run().switch_page(
            STUDIES[study].file if study in STUDIES else study
        )  # the first run registers the pages' addresses
    app.query_params.update(query)
    app.run()
    assert not app.exception, app.exception[0].message
    return app


def text(app):
    return " ".join([element.value for element in (*app.markdown, *app.caption, *app.info, *app.text)] + html(app))


def html(app):
    return [element.proto.body for element in app.get("html")]
