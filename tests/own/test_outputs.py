"""No command replaces a file that it did not write, and the files of two runs of `protect` never mix."""

import hashlib
import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

from core import LeaklabError, Transform, save_table
from core.base.outputs import claim
from core.data.own.embeddings import read_embeddings
from core.data.own.release import Release
from core.data.transform import unpacked
from core.studies import open_store

ROWS = np.arange(12, dtype=np.float32).reshape(4, 3)
RELEASED = Path(__file__).parents[1] / "fixtures" / "1300f74.transform.safetensors"
FILES = ["out.npy", "out.transform.safetensors", "r.html"]
AUDIT = "audit people.csv --target y"
PROTECT = "protect people.csv --embeddings rows.npy --sensitive y --max-advantage 0.3"
TRANSFORM = "transform t.safetensors --embeddings rows.npy"


@pytest.fixture(autouse=True)
def inputs(folder):
    np.save("rows.npy", ROWS)
    Path("t.safetensors").write_bytes(Transform(takes=3).to_bytes())


@pytest.fixture
def key():
    return open_store().find("unlearn")[0].key


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("line", "mine"),
    [
        ("site -o .", "index.html"),
        ("site -o .", "logo.svg"),
        ("export KEY -o mine.zip", "mine.zip"),
        ("figure KEY -o mine.pdf", "mine.pdf"),
        ("table KEY -o mine.tex", "mine.tex"),
        ("report KEY -o mine.html", "mine.html"),
        (f"{TRANSFORM} -o mine.npy", "mine.npy"),
        (f"{AUDIT} --risks mine.csv", "mine.csv"),
        (f"{AUDIT} --report mine.html", "mine.html"),
        (f"{PROTECT} -o mine.npy", "mine.npy"),
        (f"{PROTECT} -o mine.npy", "mine.transform.safetensors"),
        (f"{PROTECT} -o out.npy --report mine.html", "mine.html"),
        (
            "check-forgetting people.csv --target y --before a --after b --withdrawn c --unseen d --report m.htm",
            "m.htm",
        ),
    ],
)
def test_a_file_of_the_users_is_refused_before_anything_is_computed(leaklab, key, home, line, mine):
    Path(mine).write_text("Mine")
    before = contents()
    status, _, error = leaklab(line.replace("KEY", key))
    assert (status, error.count("\n"), mine in error, "--force" in error) == (2, 1, True, True)
    assert contents() == before
    assert not list(home.rglob("*.zip"))


@pytest.mark.parametrize("line", ["export KEY -o a.zip", "table KEY -o a.tex", f"{TRANSFORM} -o a.npy"])
def test_a_command_replaces_its_own_file_until_that_is_edited(leaklab, key, line):
    line, path = line.replace("KEY", key), Path(line.split()[-1])
    assert [leaklab(line)[0] for _ in range(2)] == [0, 0]
    path.write_bytes(edited := path.read_bytes() + b"%")
    assert (leaklab(line)[0], path.read_bytes()) == (2, edited)
    assert [leaklab(each)[0] for each in (f"{line} --force", line)] == [0, 0]
    assert path.read_bytes() != edited


def test_python_replaces_a_file_only_when_forced(key):
    Path("a.tex").write_text("Mine")
    for save in (lambda **force: save_table(key, "a.tex", **force), lambda **force: Transform().save("a.tex", **force)):
        with pytest.raises(LeaklabError, match="force=True"):
            save()
        save(force=True)
        save()


@pytest.mark.parametrize("line", [f"{TRANSFORM} -o rows.npy", f"{PROTECT} -o link.npy", f"{AUDIT} --risks people.csv"])
def test_not_even_force_replaces_an_input(leaklab, line):
    Path("link.npy").symlink_to("rows.npy")
    before = contents()
    status, _, error = leaklab(f"{line} --force")
    assert (status, "one of the inputs" in error, contents()) == (2, True, before)


def test_a_file_that_was_saved_during_the_work_is_kept():
    output = claim(Path("a.tex"), "table")
    Path("a.tex").write_text("Mine")
    with pytest.raises(LeaklabError, match="exists"):
        output.write(b"Ours")
    assert Path("a.tex").read_text() == "Mine"


def publish(run, met=True, report=Path("r.html"), pieces=None):
    """Write a release whose three files each tell the number of their run."""
    files = Release.claim(Path("out.npy"), report, inputs=[])
    if not met:
        return files.write_only_report(lambda _: f"{run} refused")
    given, transform = read_embeddings(ROWS), Transform(centre=-float(run), takes=3)
    return files.write(given, pieces or [transform(ROWS)], transform, lambda sha256: f"{run} {sha256}")


def runs_in(folder):
    """Return the run of each file of a release that lies in the folder."""
    read = (
        lambda path: np.load(path)[0, 0],
        lambda path: Transform.load(path)(ROWS)[0, 0],
        lambda path: int(path.read_text().split()[0]),
    )
    return [tell(path) for name, tell in zip(FILES, read, strict=True) if (path := Path(folder, name)).exists()]


def strays():
    return {path.name for path in Path().iterdir()} - {*FILES, "people.csv", "rows.npy", "t.safetensors"}


@pytest.mark.parametrize("nameless", [True, False])
def test_a_second_release_replaces_all_three_files_and_one_that_fails_replaces_none(monkeypatch, nameless):
    if not nameless:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    Path(".out.npy.0f.tmp").write_text("What a kill left")
    assert (publish(1), publish(2)) == (None, None)
    with pytest.raises(ZeroDivisionError):
        publish(3, pieces=(ROWS + 1 / each for each in (1, 0)))
    assert (runs_in("."), strays()) == ([2, 2, 2], set())
    assert hashlib.sha256(Path("out.npy").read_bytes()).hexdigest() in Path("r.html").read_text()
    assert Path("out.transform.safetensors").stat().st_mode & 0o077 == 0


def test_a_refusal_moves_the_earlier_release_aside_whole():
    publish(1)
    aside = publish(2, met=False)
    assert (runs_in("."), runs_in(aside)) == ([2], [1, 1, 1])
    assert (publish(3, met=False), runs_in("."), runs_in(aside)) == (None, [3], [1, 1, 1])


def test_a_release_without_a_report_does_not_lie_beside_the_earlier_report():
    publish(1)
    aside = publish(2, report=None)
    assert (runs_in("."), runs_in(aside)) == ([2, 2], [1, 1, 1])


def test_a_release_in_another_format_does_not_stay_beside_the_new_transform():
    publish(1)
    files = Release.claim(Path("out.parquet"), Path("r.html"), inputs=[])
    aside = files.write(read_embeddings(ROWS), [ROWS + 2], Transform(centre=-2.0, takes=3), lambda _: "2")
    assert (runs_in("."), runs_in(aside), Path("out.parquet").exists()) == ([2, 2], [1, 1, 1], True)


def test_a_transform_that_was_put_beside_another_release_writes_nothing(leaklab):
    publish(1)
    shutil.copy("out.transform.safetensors", "kept")
    publish(2)
    shutil.copy("kept", "out.transform.safetensors")
    status, _, error = leaklab("transform out.transform.safetensors --embeddings rows.npy -o later.npy")
    assert (status, "another release" in error, Path("later.npy").exists()) == (2, True, False)


def test_later_rows_do_not_replace_a_release(leaklab):
    publish(1)
    assert (leaklab(f"{TRANSFORM} -o out.npy")[0], runs_in(".")) == (2, [1, 1, 1])


def killed_at(moment, work):
    """Do the work in a child, which is killed at that one of its calls to the file system. Return whether it was."""
    if not (child := os.fork()):
        calls = itertools.count()

        def count(event, _):
            if event.startswith(("open", "os.", "shutil.")) and event != "os.kill" and next(calls) == moment:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(count)
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has files without a name.")
@pytest.mark.parametrize("met", [True, False])
def test_a_kill_at_any_moment_mixes_no_runs_loses_no_release_and_leaves_no_temporary_file(met):
    for moment in itertools.count():
        publish(1)
        killed = killed_at(moment, lambda: publish(2, met))
        here, folders = runs_in("."), strays()
        aside = [run for folder in folders for run in runs_in(folder)]
        assert len(set(here)) <= 1
        assert len(here) == 3 or not Path("out.npy").exists()
        assert here == [2, 2, 2] or (here + aside).count(1) == 3
        assert all(name.startswith("out.earlier-") for name in folders)
        for folder in folders:
            shutil.rmtree(folder)
        if not killed:
            break
    assert moment > 10
    assert here == [2] * (3 if met else 1)


def test_a_transform_of_the_last_release_still_applies():
    transform = Transform.load(RELEASED)
    np.testing.assert_allclose(transform.without_noise(ROWS), (ROWS - [1, 2, 3]) / 2 @ np.eye(3)[:, ::-1][:, :2])
    assert transform.sigma == 0.5


def test_noise_is_standard_normal_and_comes_from_the_operating_system(monkeypatch):
    def drawn():
        monkeypatch.setattr(os, "urandom", np.random.default_rng(0).bytes)
        return Transform(sigma=2)(np.zeros((20001, 5), np.float32)) / 2

    noise, asked = drawn(), []
    np.testing.assert_array_equal(noise, drawn())
    assert scipy.stats.kstest(noise.ravel(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(noise.ravel()[:50002] ** 2, noise.ravel()[50003:] ** 2)[0, 1]) < 0.02
    monkeypatch.setattr(os, "urandom", lambda count: asked.append(count) or bytes(count))
    assert np.isfinite(Transform(sigma=1)(ROWS)).all()
    assert asked == [4 * ROWS.size]


@pytest.mark.parametrize("kind", [np.uint8, np.int8])
def test_a_transform_of_bits_takes_them_packed(kind):
    bits = np.random.default_rng(0).integers(2, size=(5, 16))
    packed, transform = np.packbits(bits, axis=1).view(kind), Transform(centre=0.5, takes=16)
    np.testing.assert_array_equal(unpacked(packed), bits)
    np.testing.assert_array_equal(transform(packed.astype(np.float32)), bits - 0.5)
    with pytest.raises(LeaklabError, match="rows of 16 numbers"):
        transform(packed + 0.5)
