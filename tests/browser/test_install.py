import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from core import paths

from .conftest import serving, start_run


@pytest.mark.slow
def test_a_wheel_serves_the_dashboard_and_runs_a_job(page, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, paths.ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("leaklab-*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {"leaklab"}
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    code = "import leaklab; print(leaklab.run.__code__.co_filename)"
    assert str(tmp_path) in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    with serving([sys.executable, "-m", "leaklab"], tmp_path) as address:
        start_run(page, f"{address}/unlearning")
        expect(page.get_by_text("The page now shows your run.")).to_be_visible(timeout=600_000)
