import re

import pytest

from core.base.outputs import Output
from core.studies import STUDIES, open_store


def test_the_site_has_a_page_for_each_study_and_no_private_result_unless_one_is_named(leaklab, tiny, tmp_path):
    for study in STUDIES:
        open_store().save(tiny(study))
    assert leaklab(f"site -o {tmp_path / 'site'} --result {tiny('cut').key}")[0] == 0
    files = {path.name: path.read_bytes() for path in (tmp_path / "site").iterdir()}
    assert {name for name in files if name.endswith(".html")} >= {
        "index.html",
        *(f"{each.path}.html" for each in STUDIES.values()),
    }
    assert sum(map(len, files.values())) < 25e6
    holding = {study: [name for name in files if tiny(study).key.encode() in files[name]] for study in STUDIES}
    assert "cut-layer.html" in holding.pop("cut")
    assert not any(holding.values())
    for name in (name for name in files if name.endswith(".html")):
        assert {
            link.partition("?")[0] for link in re.findall(r' (?:src|href)="(?!data:|#)([^"]*)"', files[name].decode())
        } <= files.keys()
    assert all(Output(tmp_path / "site" / name, "site").is_ours() for name in files)


@pytest.mark.parametrize("mistake", ["another index", "two of a study", "no such result"])
def test_a_mistake_is_named_and_nothing_is_written(leaklab, tiny, tmp_path, mistake):
    open_store().save(tiny("cut"))
    (tmp_path / "site").mkdir()
    if mistake == "another index":
        (tmp_path / "site" / "index.html").write_text("Mine")
    keys = {
        "two of a study": [tiny("cut").key, open_store().find("cut", {"dataset": "cifar10"})[0].key],
        "no such result": ["cut-0"],
    }.get(mistake, [])
    status, _, error = leaklab(" ".join([f"site -o {tmp_path / 'site'}", *(f"--result {key}" for key in keys)]))
    assert (status, error.count("\n")) == (2, 1)
    assert [path.read_text() for path in (tmp_path / "site").iterdir()] in ([], ["Mine"])
