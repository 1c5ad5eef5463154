"""A run is one run: what other code, or another precision, computed is never resumed in silence."""

import pytest

from core import NoiseSpec, run
from core.results import Findings, archive
from core.results.checkpoints import Checkpoints

SMALL = {"train_images": 100, "test_images": 50, "decoder_images": 50, "decoder_epochs": 1, "gradients": 50}


class Stop(Exception):
    pass


@pytest.mark.parametrize(
    ("changed", "value", "words"),
    [
        ("core.runs.runner.engine_fingerprint", "other", "code was"),
        ("core.split.engine.network.has_bfloat16", True, "arithmetic was float32 and is now bfloat16"),
        ("core.split.engine.network.has_bfloat16", False, ""),
    ],
)
def test_a_run_resumes_only_under_the_same_conditions(monkeypatch, caplog, changed, value, words):
    def stop(_done, message):
        if message.startswith("Inverting"):
            raise Stop

    def never(*_):
        raise Stop

    spec = NoiseSpec(rounds=1, sigmas=[0], device="cpu", **SMALL)
    monkeypatch.setattr("core.split.engine.network.has_bfloat16", lambda *_: False)
    with pytest.raises(Stop):
        run(spec, stop)
    monkeypatch.setattr(changed, lambda *_: value)
    monkeypatch.setattr("core.split.engine.training.play_round", never)
    if words:
        with pytest.raises(Stop):
            run(spec)
        assert f"starts afresh, since its checkpoints' {words}" in caplog.text
    else:
        assert run(spec).details["arithmetic"] == "float32"
        assert not caplog.text


def test_a_checkpoint_of_release_0_1_0_is_computed_again_and_its_time_is_not_counted(tmp_path, caplog):
    archive.write(tmp_path / "piece.zip", {"seconds": 1000}, Findings())
    checkpoints = Checkpoints(tmp_path)
    assert checkpoints.seconds >= 1000
    checkpoints.insist(code="abc")
    assert (checkpoints.load("piece"), checkpoints.seconds < 1000) == (None, True)
    assert "code was not recorded and is now abc" in caplog.text
