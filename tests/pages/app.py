"""Pages as Streamlit's AppTest runs them."""

from streamlit import config
from streamlit.testing.v1 import AppTest

from core import paths
from core.studies import STUDIES

config.get_config_options()  # read from the working folder, which some tests leave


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
    return [element.proto.body for element in app.get("html")]


def charts(app):
    return [element.proto.spec for element in app.get("plotly_chart")]
