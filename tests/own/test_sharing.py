"""What leaves its owner holds no cell of theirs, and their columns' names stay text."""

import csv
import io
import re
from base64 import b64encode
from html.parser import HTMLParser

import pytest

from core import LeaklabError, audit, load
from core.data.own.limits import File
from core.reports.report import report
from core.runs import keeping
from core.studies import STUDIES, holds_records, open_store
from pages.widgets.picker import available

from ..pages.app import charts, html, opened, text
from ..sizes import IMAGES
from .people import BRIEF, BRIEF_UNLEARNING, MARKER, ODD_NAMES, marked_people, pictures, unzipped, zipped

SCRIPT, IMAGE, FORMULA = ODD_NAMES
AUDITS = {
    "records": {"sensitive": [SCRIPT, FORMULA], "known": IMAGE, "records": 6, "noise": [1]} | BRIEF,
    "group": BRIEF_UNLEARNING | {"forget": "group", "group_column": IMAGE, "group_value": MARKER},
    "columns": BRIEF_UNLEARNING | {"forget": "columns", "sensitive": ODD_NAMES},
    "images": IMAGES | {"records": 2, "rounds": 1, "attackers": ["strong"]},
}


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    marked_people().to_csv(folder / "![file](y).csv", index=False)
    (folder / "pets.zip").write_bytes(zipped(pictures(folders=(MARKER, "other"))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAKLAB_HOME", str(folder))
        return {
            name: audit(*([folder / "pets.zip"] if name == "images" else [folder / "![file](y).csv", "left"]), **given)
            for name, given in AUDITS.items()
        }


@pytest.fixture(params=AUDITS)
def result(computed, request):
    open_store().save(computed[request.param])
    return computed[request.param]


def secrets(result):
    public = [png for name, png in result.images.items() if "/own" not in name]  # An attack begins in the same grey.
    own = [png for name, png in result.images.items() if "/own" in name and png not in public]
    return [MARKER.encode(), *own, *map(b64encode, own)]


def shows(content, result):
    content = content.encode() if isinstance(content, str) else content
    return any(secret in content for secret in secrets(result))


def test_only_an_export_or_a_report_that_asks_for_records_holds_any(leaklab, folder, result):
    for flag in ("", "--records"):
        assert leaklab(f"export {result.key} -o out.zip {flag}")[0] == 0
        assert leaklab(f"report {result.key} -o out.html {flag}")[0] == 0
        expected = bool(flag) and holds_records(result)
        assert shows(unzipped((folder / "out.zip").read_bytes()), result) == expected
        assert shows((folder / "out.html").read_bytes(), result) == expected
    assert holds_records(result) == (getattr(result.spec, "forget", "") != "columns")


def test_no_listing_holds_a_cell(leaklab, result):
    printed = [leaklab("results"), leaklab(f"results --where dataset={result.spec.dataset} --json")]
    assert all(result.key in out for _, out, _ in printed)
    assert not shows(str(printed) + result.to_csv() + result.key, result)


def test_the_command_prints_and_logs_no_cell(leaklab, caplog):
    marked_people().to_csv("marked.csv", index=False)
    lines = ["inspect marked.csv", "audit marked.csv --target left --set queries=50 --set strong_epochs=1"]
    printed = [leaklab(line) for line in (*lines, "audit marked.csv --target notes")]
    assert [status for status, *_ in printed] == [0, 0, 2]
    assert MARKER not in str(printed) + caplog.text


def every_view(study, key):
    app = opened(study, result=key)
    for tab in [tab.label for tab in app.tabs]:
        app.session_state["tab"] = tab
        assert not app.run().exception
        yield app
    yield opened(study, result=key, present="true")
    for person in "24" if study == "cliff" else ():
        yield opened(study, result=key, person=person)


def test_a_read_only_dashboard_shows_no_cell_even_of_a_result_that_its_host_shares(result, home, monkeypatch):
    assert any(shows(text(app), result) for app in every_view(result.study, result.key)) == holds_records(result)
    monkeypatch.setenv("LEAKLAB_READ_ONLY", "1")
    assert result.key not in [entry.key for entry in available(result.study)]
    monkeypatch.setenv("LEAKLAB_SHARED", str(home / "results"))
    pages = [text(app) for app in every_view(result.study, result.key)]
    assert result.key in pages[0]
    assert not shows(str(pages), result)


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.words, self.scripts = [], "", []
        self.feed(html)

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem == "script":
            self.scripts.append(data)
        else:
            self.words += data


@pytest.mark.parametrize("name", ["records", "group", "columns"])
def test_names_stay_text_on_pages(computed, name):
    open_store().save(result := computed[name])
    apps = [*every_view(result.study, result.key), opened("runs.py"), opened("runs.py", tab="Compare two")]
    apps.append(opened("runs.py", tab="Compare two", of=STUDIES[result.study].title))
    for app in apps:
        labels = [option for each in (*app.select_slider, *app.get("button_group")) for option in each.options]
        for markdown in (*(each.value for each in (*app.markdown, *app.caption, *app.metric)), *map(str, labels)):
            assert not re.search(r"<script|!\[", re.sub(r"`[^`]*`", "", markdown)), markdown
        assert not any(Markup(each).scripts for each in html(app))
        assert "<script" not in str(charts(app))
    assert IMAGE in text(apps[0])


@pytest.mark.parametrize("name", ["records", "columns"])
def test_names_stay_text_in_a_report_and_in_a_spreadsheet(computed, name):
    page = Markup(report([computed[name]], records=True))
    assert all(each in page.words for each in ODD_NAMES)
    assert "alert(1)" not in page.scripts
    assert not [tag for tag, attributes in page.tags if "href" in attributes or "src" in attributes]
    cells = {cell for line in csv.reader(io.StringIO(computed[name].to_csv())) for cell in line}
    assert (f"'{FORMULA}" in cells, FORMULA in cells) == (True, False)


def test_a_result_moves_to_another_machine_and_is_deleted_there(leaklab, result, folder, monkeypatch):
    leaklab(f"export {result.key} -o moved.zip")
    monkeypatch.setenv("LEAKLAB_HOME", str(folder / "laptop"))
    assert leaklab("import moved.zip")[1].strip() == result.key
    assert load(result.key).rows == result.rows
    assert result.key in text(opened(result.study, result=result.key))
    assert leaklab(f"delete {result.key}")[0] == 0
    with pytest.raises(LeaklabError, match="no result"):
        load(result.key)


def test_importing_an_export_does_not_replace_the_fuller_result(leaklab, computed, caplog):
    open_store().save(result := computed["records"])
    leaklab(f"export {result.key} -o moved.zip")
    assert leaklab("import moved.zip")[0] == 0
    assert load(result.key).details == result.details
    assert "holds nothing more" in caplog.text


def test_importing_a_result_with_records_adds_them_to_one_without(result, monkeypatch, folder):
    bare, full = (File("moved.zip", keeping.export_result(result, records)) for records in (False, True))
    monkeypatch.setenv("LEAKLAB_HOME", str(folder / "laptop"))
    assert keeping.take_in(bare)[1] == ""
    assert ("added its records" in keeping.take_in(full)[1]) == holds_records(result)
    stored = load(result.key)
    assert (stored.details, stored.images, stored.spec) == (result.details, result.images, result.spec)
