import json
import shlex

import numpy as np
import pandas as pd
import pytest

from core import CutSpec, Result, audit, load
from core.base.progress import Progress
from core.cliff import verdict
from core.cliff.parts import FOR_A_PASS
from core.cliff.view import scores
from core.contract.auditing import Question
from core.data.own import uploads
from core.data.own.sheet import Reading
from core.reports.commands import repeat
from core.studies import scene_of
from core.workflows.reading import prepare_audit

from ..sizes import IMAGES
from .people import BRIEF, BRIEF_FLAGS, BRIEF_UNLEARNING, people, pictures, zipped

PEOPLE = people(800)


def leaky(rows):
    """It gives the diagnosis away, and nothing else."""
    planted = np.column_stack([rows.diagnosis == name for name in ("Asthma", "Diabetes", "None")])
    return planted @ np.random.default_rng(1).normal(size=(3, 12)) + 0.1 * noise(rows)


def noise(rows):
    seeds = pd.util.hash_pandas_object(rows.astype(str), index=False)
    return np.stack([np.random.default_rng(seed).normal(size=12) for seed in seeds])


def advantages(result, column):
    return verdict.advantages(result, attribute=column)


def test_by_default_it_is_our_attacks_at_k_0_on_three_columns_that_it_names(leaklab, home):
    status, out, error = leaklab(f"audit people.csv --target left --json {BRIEF_FLAGS}")
    (result,) = json.loads(out)
    attacked = [row for row in result["rows"] if row["metric"] == "advantage"]
    assert status == 0
    assert {(row["attack"], row["attacker"], row["k"], row.get("defence")) for row in attacked} == {
        (attack, "strong", 0, None) for attack in FOR_A_PASS
    }
    assert {row["attribute"] for row in attacked} == {"diagnosis", "city", "salary", None}
    assert all(name in error.partition("Leaklab chose")[2] for name in ("diagnosis", "city", "salary"))
    assert load(result["key"]).to_json() == result
    assert not (home / "uploads").exists()


@pytest.mark.parametrize("given", ["array", "function"])
def test_a_planted_leak_is_found_and_nothing_beside_it(given):
    embeddings, brief = (leaky(PEOPLE), {}) if given == "array" else (leaky, {"queries": 1000})
    result = audit(PEOPLE, "left", sensitive=["diagnosis", "city"], embeddings=embeddings, **brief)
    assert isinstance(result, Result)
    assert {row["attack"] for row in advantages(result, "city")} == set(FOR_A_PASS)
    assert all(row.low > 0.8 for row in advantages(result, "diagnosis") if row["attack"] not in ("bits", "spread"))
    assert all(row.low <= 0 for row in advantages(result, "city"))
    assert any("no queries" in note for note in scene_of(result).notes()) == (given == "array")


def test_the_release_check_fails_a_leak_and_passes_noise(leaklab):
    (staff := people(1400)).to_csv("staff.csv", index=False)
    np.save("leaky.npy", leaky(staff))
    np.save("noise.npy", np.c_[noise(staff), staff.left == "Yes"])
    line = "audit staff.csv --target left --sensitive diagnosis --max-advantage 0.3 --embeddings"
    status, out, error = leaklab(f"{line} leaky.npy --report leak.html")
    assert (status, "The secret column leaks" in out, "above the limit of 30.0%" in error) == (1, True, True)
    status, out, _ = leaklab(f"{line} noise.npy")
    assert (status, "found nothing" in out) == (0, True)


def test_embeddings_are_the_same_from_each_kind_of_file(folder):
    array = leaky(people()).astype(np.float32)
    np.save("a.npy", array.astype(float))
    pd.DataFrame(array).rename(columns=str).to_parquet("wide.parquet")
    pd.DataFrame({"id": range(len(array)), "embedding": list(array)}).to_parquet("lists.parquet")
    questions = [
        Question("cliff", "left", embeddings=given)
        for given in (array, folder / "a.npy", folder / "wide.parquet", folder / "lists.parquet")
    ]
    assert len({prepare_audit(folder / "people.csv", each, Reading(), Progress()).spec for each in questions}) == 1


def test_sampled_rows_keep_their_embeddings_and_the_result_says_so():
    many = people(3000)
    many.loc[::10, "left"] = None
    result = audit(many, "left", sensitive="diagnosis", embeddings=leaky(many), reference_rows=300, target_rows=100)
    assert verdict.leak(result).value > 0.9
    assert "400 rows, which were sampled at random from 3,000" in scene_of(result).notes()[0]


def test_a_defence_on_a_file_of_embeddings_costs_the_attacker():
    result = audit(PEOPLE, "left", sensitive="diagnosis", embeddings=leaky(PEOPLE), noise=[30], strong_epochs=20)
    assert scores.score(result, attacker="strong").low > 0.9
    assert scores.score(result, attacker="strong", defence="noise", strength=30).high < 0.6


@pytest.mark.parametrize(
    "settings",
    [
        {"sensitive": ["city", "salary"], "known": "age", "kinds": {"balance": "ignored"}, "seed": 3} | BRIEF,
        BRIEF_UNLEARNING | {"forget": "columns", "sensitive": "city"},
    ],
)
def test_the_command_in_a_report_finds_the_same_result(leaklab, settings):
    result = audit("people.csv", "left", **settings)
    (again,) = json.loads(leaklab(shlex.join(shlex.split(repeat(result))[1:]) + " --json")[1])
    assert again == result.to_json()


def test_the_call_in_a_report_finds_the_same_result():
    import core

    result = audit(PEOPLE, "left", **BRIEF_UNLEARNING)
    assert eval(repeat(result), {"leaklab": core, "data": PEOPLE}).key == result.key
    assert {"metric", "value", "low", "high", "n"} <= set(result.table)


def images_in(source):
    return prepare_audit(source, Question("cut"), Reading(), Progress())


def test_a_folder_and_its_zip_as_people_make_it_are_the_same_images(folder):
    for name, content in pictures().items():
        (folder / "pets" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "pets" / name).write_bytes(content)
    litter = {"__MACOSX/pets/red/._000.png": b"x", "pets/.DS_Store": b"x", "pets/red/Thumbs.db": b"x", "pets/red/": b""}
    wrapped = {f"pets/{name}": content for name, content in reversed(pictures().items())}
    (folder / "mac.zip").write_bytes(zipped(wrapped | litter))
    (folder / "windows.zip").write_bytes(zipped({name.replace("/", "\\"): each for name, each in wrapped.items()}))
    found = images_in(folder / "pets")
    assert found.spec == images_in(folder / "mac.zip").spec == images_in(folder / "windows.zip").spec
    assert found.spec.rounds == 4 * CutSpec().rounds  # for so few
    images = found.data.content
    assert (images.x_train.mean(axis=(1, 2)).argmax(axis=1) == 2 - images.y_train).all()  # blue, green, red


def test_the_noise_study_runs_on_three_classes_of_ones_own(folder):
    (folder / "pets.zip").write_bytes(zipped(pictures()))
    result = audit("pets.zip", study="noise", **IMAGES | {"rounds": 1, "sigmas": [0, 1], "attackers": ["strong"]})
    assert result.provenance.origin.classes == 3
    assert result.positions("sigma", "psnr") == [0, 1]


@pytest.mark.parametrize("source", ["people.csv", "pets.zip"])
def test_a_jobs_copy_is_the_same_data_and_its_owners_alone(folder, source):
    (folder / "pets.zip").write_bytes(zipped(pictures()))
    question = Question("cut") if source == "pets.zip" else Question("cliff", "left", embeddings=leaky(people()))
    data = prepare_audit(folder / source, question, Reading(), Progress()).data
    uploads.keep(data)
    assert (uploads.load_upload(data.name).name, uploads.load_upload(data.name).origin) == (data.name, data.origin)
    assert uploads.upload_path(data.name).stat().st_mode & 0o077 == 0
