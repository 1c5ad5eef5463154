"""The headline, the table and the release check give one verdict, and it is right where accuracy alone misleads."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.verdicts import crossed
from core import audit, judge
from core.cliff.verdict import leak, verdict
from core.cliff.view import answers, risk_tables
from core.studies import scene_of

from .people import MARKER, holding, marked_people, people

BRIEF = {"strong_epochs": 10}


@pytest.fixture
def check(leaklab):
    """A function from a secret and its embeddings to the exit status and all words of a release check."""

    def run(secret, embeddings, *flags, **columns):
        pd.DataFrame({"other": np.arange(len(secret)) % 7, "secret": secret, **columns}).to_csv("t.csv", index=False)
        np.save("t.npy", embeddings)
        line = "audit t.csv --embeddings t.npy --sensitive secret --max-advantage 0.2 --set strong_epochs=10"
        status, out, error = leaklab(" ".join([line, *flags]))
        return status, " ".join((out + error).split())

    return run


def test_an_uncommon_value_that_is_only_ranked_well_leaks(check, random):
    sick = random.random(2000) < 0.08
    status, said = check(np.where(sick, "pos", "neg"), random.normal(size=(2000, 16)) + 0.35 * sick[:, None])
    assert (status, "The secret column leaks" in said) == (1, True)


def test_eight_people_whose_value_the_embedding_holds_never_pass(check, random):
    rare = np.where(random.permutation(400) < 8, "pos", "neg")
    status, said = check(rare, holding(rare))
    assert (status, "cannot tell" in said or "column leaks" in said) == (1, True)


def test_a_few_outliers_hide_no_leak(check, random):
    pay = random.normal(50_000, 12_000, 400).round()
    embeddings = np.c_[pay / 12_000, random.normal(size=(400, 4))]
    status, said = check(np.where(np.arange(400) % 100, pay, 9_999_999), embeddings)
    assert (status, "The secret column leaks" in said) == (1, True)


def test_telling_which_cells_are_blank_is_no_leak(check, random):
    blank = random.random(400) < 0.4
    assert "column leaks" not in check(people().diagnosis.replace("None", "Gout").mask(blank), holding(blank))[1]


def test_one_persons_rows_stay_on_one_side_and_repeats_are_named(check, random):
    visits = random.permutation(np.arange(400) // 5)
    secret, embeddings = random.choice(["a", "b"], 80)[visits], random.normal(size=(80, 64))[visits]
    ids = [f"P{visit:04}" for visit in visits]
    assert "column leaks" not in check(secret, embeddings, "--id patient_id", patient_id=ids)[1]
    said = check(secret, embeddings, patient_id=ids)[1]
    assert ("column leaks" in said, "--id" in said) == (False, True)


def test_a_secret_that_no_linear_probe_reads_is_found():
    secret, embeddings = crossed(16, 0)
    result = audit(pd.DataFrame({"secret": secret}), sensitive="secret", embeddings=embeddings)
    assert verdict(leak(result, attack="cascade")) == "leaks"
    assert verdict(leak(result, attack="logistic")) != "leaks"


@pytest.mark.parametrize(("rows", "judged"), [(200, "cannot tell"), (4000, "found nothing")])
def test_in_noise_the_verdict_and_the_limit_follow_the_interval(random, rows, judged):
    frame = pd.DataFrame({"secret": random.choice(["a", "b"], rows, p=[0.9, 0.1])})
    result = audit(frame, sensitive="secret", embeddings=random.normal(size=(rows, 8)), **BRIEF)
    assert verdict(leak(result)) == judged
    assert judged in answers.leaks(result)
    assert judged in str(risk_tables.verdict_table(result)).lower()
    assert judge(result, 0.3).bound.is_met == (judged == "found nothing")


def test_a_result_names_nobody_unless_it_is_asked_to(leaklab):
    frame = marked_people()
    secret, city, age = frame.columns[5], frame.columns[4], frame.columns[0]
    asked = {"sensitive": secret, "known": [city, age], "embeddings": holding(frame[secret])} | BRIEF
    result = audit(frame, **asked)
    assert MARKER not in str(result.to_json())
    assert not scene_of(result).per_person()
    assert "<button" not in "".join(scene_of(result).picture(scene_of(result).usual))
    assert all(row.n >= 30 for row in result.select("subgroup_accuracy"))


def test_each_persons_risk_is_written_on_request_with_their_id_and_their_line_in_the_file(leaklab):
    frame = people().assign(patient=[f"P{row}" for row in range(400)])
    Path("titled.csv").write_text("Our patients\n\n" + frame.to_csv(index=False), encoding="utf-8")
    told = frame.diagnosis.where(frame.index < 200, "None")  # The embeddings lie about the second half.
    np.save("e.npy", holding(told))
    assert leaklab("audit titled.csv --embeddings e.npy --sensitive diagnosis --id patient --risks risks.csv")[0] == 0
    found, lines = pd.read_csv("risks.csv"), Path("titled.csv").read_text(encoding="utf-8").splitlines()
    assert all(lines[row - 1].endswith(f",{patient}") for row, patient in zip(found.row, found.patient, strict=True))
    rows, read = found.patient.str[1:].astype(int), found["read: diagnosis"]
    assert read[(rows < 200) & (told[rows] != "None").to_numpy()].mean() > 0.95
    assert read[rows >= 200].mean() < 0.6
    assert set(found.found) == {"not tested"}
