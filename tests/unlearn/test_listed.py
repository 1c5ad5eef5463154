"""A list of ids names who withdraws from a user's table."""

import numpy as np
import pandas as pd
import pytest

from core import LeaklabError, audit
from core.base.paths import table_path
from core.base.progress import Progress
from core.contract.auditing import Question
from core.data.own.sheet import Reading
from core.reports.report import report
from core.unlearn.engine.data import prepare
from core.unlearn.engine.requests import read_request
from core.workflows.reading import prepare_audit

PEOPLE = pd.read_csv(table_path("german")).assign(customer=[f"{row // 2:04}" for row in range(1000)])
PEOPLE["credit amount"] = np.arange(1000) // 2 * 7.5  # It tells whose row it is.
IDS = ["0003", "0250", "0499", *(f"{number:04}" for number in range(100, 120))]


def job(withdrawn, table=PEOPLE, id="customer", **settings):
    question = Question("unlearn", "credit risk", settings={"withdrawn": withdrawn, "rows": 300} | settings)
    return prepare_audit(table, question, Reading(id=id), Progress())


def test_exactly_the_listed_people_withdraw_though_the_rows_are_sampled():
    prepared = job(IDS)
    request = read_request(prepared.spec, prepare(prepared.spec, prepared.data.content))
    names, train = [column.name for column in request.data.encoder.columns], request.data.train
    assert (len(names), prepared.data.origin.used) == (20, 300)
    for seed in (0, 1):
        gone = train.values[request.trial(seed).forgotten[0], names.index("credit amount")] / 7.5
        assert sorted(gone) == sorted(2 * [int(each) for each in IDS])


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(IDS),
        "\ufeffcustomer\r\n" + "\r\n".join(IDS[::-1]) + "\r\n\r\n",
        ", ".join(IDS),
        "why;Customer\n" + "\n".join(f"asked;{each}" for each in IDS),
    ],
    ids=["lines", "heading", "commas", "columns"],
)
def test_a_file_of_ids_is_the_same_list(text, tmp_path):
    (tmp_path / "ids.csv").write_bytes(text.encode())
    assert job(str(tmp_path / "ids.csv")).spec == job(IDS).spec != job(IDS[1:]).spec


def test_a_list_is_answered_with_an_attack_and_reported_without_its_ids():
    small = {
        "rows": 300,
        "repeats": 1,
        "rounds": 2,
        "unlearning_rounds": 1,
        "model": "mlp",
        "hidden": 4,
        "methods": "kl",
    }
    result = audit(
        PEOPLE.drop(columns="customer").rename(index="no. {}".format),
        "credit risk",
        study="unlearn",
        withdrawn=[f"no. {row}" for row in range(30)],
        **small,
    )
    assert result.details["forgotten_people"] == [30]
    assert result.one("control_auc", method="kl").n <= 30
    page = report([result]).partition("<main>")[2]
    assert "withdrawn=ids" in page
    assert "no. 2" not in page


@pytest.mark.parametrize(
    ("withdrawn", "settings", "sentence"),
    [
        (["3", *IDS], {}, "lacks 1 of the 24 ids"),
        ([], {}, "names 0 rows"),
        (PEOPLE["customer"], {}, "can forget 1 to 150"),
        (IDS, {"forget": "client"}, "a request of its own"),
        (None, {"forget": "listed"}, "needs their ids"),
        ("missing.txt", {}, "cannot be read"),
    ],
)
def test_a_wrong_list_gets_a_sentence(withdrawn, settings, sentence):
    with pytest.raises(LeaklabError, match=sentence):
        job(withdrawn, **settings)
