"""A result that is not whole never reaches a page, and a whole one opens whatever its file is called."""

import json
import random
import shutil
from dataclasses import replace

import pytest

from core import LeaklabError, UnlearnSpec, load
from core.base.spec import setting
from core.data.own.limits import File
from core.reports.report import report
from core.results import archive, store
from core.results.store import header_of
from core.runs.identity import Identity, spec_name
from core.runs.keeping import delete_result, import_result, unpack_result
from core.studies import STUDIES, open_store, scene_of

from ..pages.app import opened, text

FAULTS = {
    "no rows": lambda result: replace(result, rows=[]),
    "the even rows": lambda result: replace(result, rows=result.rows[::2]),
    "the odd rows": lambda result: replace(result, rows=result.rows[1::2]),
    "empty details": lambda result: replace(result, details={}),
    "a row twice": lambda result: replace(result, rows=[*result.rows, result.rows[0]]),
    "a word for a value": lambda result: replace(result, rows=[replace(result.rows[0], value="x"), *result.rows[1:]]),
    "another metric": lambda result: replace(result, rows=[*result.rows, replace(result.rows[0], metric="joy")]),
}


def usual(study):
    return store.usual_first(open_store([store.BUNDLED]).find(study))[0].load()


def packed(result):
    return archive.pack(header_of(result), result)


def newer(result):
    """A copy that would become the page's default."""
    return replace(
        result, key=f"{result.study}-0000", provenance=result.provenance.model_copy(update={"created": "3000"})
    )


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("study", STUDIES)
def test_an_incomplete_result_is_refused_by_import(tiny, study, fault):
    with pytest.raises(LeaklabError, match=r"sent\.zip cannot be opened: it is incomplete, since"):
        import_result(File("sent.zip", packed(FAULTS[fault](tiny(study)))))
    assert open_store().get(tiny(study).key) is None


@pytest.mark.parametrize("study", ["cut", "noise"])
def test_a_result_without_its_pictures_is_refused(tiny, study):
    for images in ({}, {name: png for name, png in tiny(study).images.items() if name.startswith("original")}):
        with pytest.raises(LeaklabError, match="lacks the picture"):
            unpack_result(File("sent.zip", packed(replace(tiny(study), images=images))))


@pytest.mark.parametrize("study", STUDIES)
def test_a_result_that_lacks_any_row_is_refused_or_can_still_be_shown(tiny, study):
    result = tiny(study)
    pooled = [row for row in result.rows if row["seed"] is None and row["round"] is None]
    for gone in random.Random(0).sample(pooled, 25):
        rows = [row for row in result.rows if (row.metric, row.placed(seed=None).at) != (gone.metric, gone.at)]
        try:
            STUDIES[study].variant(result.spec).schema.check(shorter := replace(result, rows=rows))
        except LeaklabError:
            continue
        scene = scene_of(shorter)
        for position in scene.controls[scene.slider].options:
            at = scene.usual | {scene.slider: position}
            assert scene.answer(at)
            assert scene.chart(at)
        assert result.key in report([shorter])


@pytest.mark.parametrize("place", ["shared", "home"])
def test_an_incomplete_result_is_named_and_skipped_and_every_page_still_opens(
    place, home, tmp_path, monkeypatch, caplog
):
    folder = tmp_path / "class" if place == "shared" else home / "results"
    folder.mkdir(parents=True)
    if place == "shared":
        monkeypatch.setenv("LEAKLAB_SHARED", str(folder))
    for study, fault in zip(STUDIES, FAULTS.values(), strict=False):
        (folder / f"{study}-0000.zip").write_bytes(packed(fault(newer(usual(study)))))
    assert "no result" not in text(opened(None)).replace("no result here means", "")
    for study in STUDIES:
        app = opened(study, result=f"{study}-0000")
        assert f"Skipped {folder / study}-0000.zip: it is incomplete" in caplog.text
        assert usual(study).key in text(app)
        assert "0000" not in str([box.options for box in app.selectbox])


@pytest.mark.parametrize("name", ["result.zip", "unlearn-week1.zip", "Week 1 (copy).ZIP", "cliff-ffff.zip"])
def test_a_result_opens_whatever_its_file_is_called(tiny, home, name):
    result = tiny("cliff")
    (home / "results").mkdir(parents=True)
    (home / "results" / name).write_bytes(packed(result))
    assert load(result.key).rows == result.rows
    assert result.key in [entry.key for entry in open_store().find("cliff")]
    assert {entry.spec.study for entry in open_store().find("unlearn")} == {"unlearn"}
    assert open_store().get("cliff-ffff") is None
    delete_result(result.key)
    assert not list((home / "results").iterdir())


def test_a_shared_file_belongs_to_the_study_in_its_header(tiny, tmp_path, monkeypatch):
    open_store([tmp_path]).save(tiny("cliff"))
    shutil.move(open_store([tmp_path]).path(tiny("cliff").key), tmp_path / "unlearn-week1.zip")
    monkeypatch.setenv("LEAKLAB_SHARED", str(tmp_path))
    assert usual("unlearn").key in text(opened("unlearn"))
    assert tiny("cliff").key in text(opened("cliff", result=tiny("cliff").key))


@pytest.mark.parametrize(
    ("query", "nearest"),
    [
        (lambda result: result.select("f1", methd="kl"), "coordinate 'methd'; did you mean 'method'"),
        (lambda result: result.one("residul", method="kl"), "metric 'residul'; did you mean 'residual'"),
        (lambda result: result.series("rates", "f1"), "coordinate 'rates'; did you mean 'rate'"),
        (lambda result: result.positions("Method", "f1"), "coordinate 'Method'; did you mean 'method'"),
        (lambda result: result.select("F1"), "metric 'F1'; did you mean 'f1'"),
        (lambda result: result.select("psnr"), "no unlearn metric 'psnr'"),
    ],
)
def test_a_misspelt_name_raises_an_error_that_names_the_nearest(tiny, query, nearest):
    for kind in (LeaklabError, LookupError):
        with pytest.raises(kind, match=nearest):
            query(tiny("unlearn"))


class LaterSpec(UnlearnSpec):
    presets = UnlearnSpec.presets | {"standard": UnlearnSpec.presets["standard"] | {"warm_up": 0.9}}
    warm_up: float = setting(0, "A setting of a later release.", "ours")


def test_a_setting_added_later_changes_the_key_only_away_from_its_default():
    assert Identity.of(LaterSpec()).key == Identity.of(UnlearnSpec()).key
    assert spec_name(LaterSpec()) == spec_name(UnlearnSpec()) != spec_name(LaterSpec(warm_up=0.5))


def test_a_preset_does_not_give_an_old_result_a_setting_that_it_never_had():
    stored = json.loads(UnlearnSpec(preset="standard").model_dump_json())
    assert LaterSpec(**LaterSpec.as_stored(stored, 2)).warm_up == 0
