import re

import pytest

from core.reports.report import report
from core.results.store import BUNDLED, usual_first
from core.studies import STUDIES, open_store

SECTIONS = [
    "The finding",
    "Who the attacker is",
    "The evidence",
    "Defences, and what they cost",
    "Limits",
    "To repeat it",
]


def assert_is_whole(result):
    body = report([result]).partition("</head>")[2]
    untested = ["What was not tested"] * (result.study == "cliff")
    assert re.findall(r"<h2>(.*?)</h2>", body) == [*SECTIONS[:-1], *untested, SECTIONS[-1]]
    assert "Plotly.newPlot" in body
    assert f"leaklab run {result.study}" in body
    assert "The truth" not in body  # of a person's record


@pytest.mark.parametrize("study", STUDIES)
def test_a_report_has_every_part_and_no_record(tiny, study):
    for result in (usual_first(open_store([BUNDLED]).find(study))[0].load(), tiny(study)):
        assert_is_whole(result)


@pytest.mark.slow
def test_every_bundled_result_has_a_report():
    for entry in open_store([BUNDLED]).find():
        assert_is_whole(entry.load())


def test_one_file_holds_several_results(leaklab, tmp_path):
    keys = [usual_first(open_store().find(study))[0].key for study in ("cliff", "unlearn")]
    assert leaklab(f"report {' '.join(keys)} -o {tmp_path}/both.html")[0] == 0
    page = (tmp_path / "both.html").read_text(encoding="utf-8")
    charts = re.findall(r'id="(chart-\d+)"', page)
    assert all(key in page for key in keys)
    assert len(set(charts)) == len(charts) > 2
