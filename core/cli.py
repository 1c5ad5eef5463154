"""The command line."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import rich.progress
import typer
from rich.console import Console

from . import paths, terminal
from .data import models
from .errors import LeaklabError
from .runs import runner, sweeps
from .runs.store import BUNDLED, Store
from .specs import Result, make_spec, parse_settings, read_toml
from .work import Report

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
OUT_OF_TIME = 3  # exit status

Study = Annotated[str, typer.Argument(metavar="STUDY", help="cliff, cut, noise or unlearn.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
Device = Annotated[str | None, typer.Option(metavar="NAME", help="auto, cpu, cuda or mps.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON list of results.")]


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Port to serve on.")] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="No uploads, no jobs and none of your results.")
    ] = False,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Serve others on this address, read-only.")
    ] = None,
    shared: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Show these results too, read-only.")] = None,
) -> None:
    """See how much privacy-preserving machine learning still gives away. Without a command, open the dashboard."""
    if context.invoked_subcommand is None:
        command = [sys.executable, "-m", "streamlit", "run", str(paths.ROOT / "app.py")]
        command += ["--server.port", str(port)] if port else []
        command += ["--server.address", host, "--server.allowedHosts", "*"] if host else []
        if shared and not shared.is_dir():
            raise LeaklabError(f"There is no folder {shared} to share.")
        hosting = _given(
            LEAKLAB_READ_ONLY="1" if read_only or host else None,
            LEAKLAB_SHARED=str(shared.resolve()) if shared else None,
        )
        server = subprocess.Popen(command, env=os.environ | hosting)
        for stop in (signal.SIGINT, signal.SIGTERM):  # or the server would outlive this process
            signal.signal(stop, lambda *_: server.terminate())
        raise typer.Exit(server.wait())


@app.command()
def run(
    study: Study,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="quick (the default), standard or paper.")] = None,
    spec: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="A file of settings.")] = None,
    settings: Settings = None,
    device: Device = None,
    again: Annotated[bool, typer.Option("--again", help="Compute the result even if it is stored.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run one study, or print its stored result.

    Example: leaklab run cliff --set dataset=german --json
    """
    given = (read_toml(spec) if spec else {}) | _given(preset=preset, device=device) | parse_settings(settings or [])
    if given.pop("study", study) != study:
        raise LeaklabError(f"The setting 'study' names another study than {study}.")
    chosen = make_spec(study, given)
    with _progress_bar() as report:
        result = runner.run(chosen, report, again=again)
    if as_json:
        _print_json([result])
    else:
        terminal.print_result(result)


@app.command()
def results(
    study: Annotated[str | None, typer.Argument(metavar="[STUDY]", help="cliff, cut, noise or unlearn.")] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Keep matching specs.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the bundled results and your own.

    Example: leaklab results cut --where dataset=cifar10
    """
    store = Store()
    entries = store.find(study, parse_settings(where or []))
    if as_json:
        _print_json([result for entry in entries if (result := store.get(entry.key))])
    else:
        terminal.print_entries(entries)


@app.command()
def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="A list of [[run]] tables.")],
    bundle: Annotated[bool, typer.Option("--bundle", help="Write to assets/results/.")] = False,
    budget: Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Stop then, with status 3.")] = None,
    settings: Settings = None,
    device: Device = None,
) -> None:
    """Run every spec of a sweep file. Finished runs are skipped, and a stopped one resumes.

    Example: leaklab sweep assets/sweeps/split-paper.toml --budget 500
    """
    if bundle and settings:
        raise LeaklabError("--bundle takes no --set, so that a sweep file describes every bundled result.")
    specs = sweeps.read_sweep(file, _given(device=device) | parse_settings(settings or []))
    if bundle:
        sweeps.check_bundle(specs)
    with _progress_bar() as report:
        for result in sweeps.sweep(specs, Store([BUNDLED]) if bundle else Store(), report, budget):
            print(result.key, flush=True)


@app.command()
def lessons() -> None:
    """Check and list the lessons: the bundled ones, and yours in LEAKLAB_HOME/lessons."""
    from .lessons.reading import lesson_files, read_lesson  # these import Plotly
    from .lessons.steps import fill

    for path in lesson_files():
        lesson = read_lesson(path)
        print(f"{lesson.name}: {lesson.title} ({len(fill(lesson, Store()))} steps)")
    print(f"Add yours to {paths.home() / 'lessons'}", file=sys.stderr)


@app.command("setup-mitra")
def setup_mitra() -> None:
    """Install Mitra's package in an environment of its own (1.5 GB or more), since its pins conflict with ours."""
    for command in (
        [sys.executable, "-m", "venv", str(models.mitra_folder())],
        [str(models.mitra_python()), "-m", "pip", "install", "--no-compile", models.MITRA_REQUIREMENT],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            raise LeaklabError("Mitra could not be installed; mend what is reported above, and run this again.")
    print(f"Mitra is ready, in {models.mitra_folder()}.")


@app.command("settings")
def list_settings(study: Study) -> None:
    """List a study's settings, with each preset's values."""
    terminal.print_settings(study)


def _given(**options: str | None) -> dict[str, str]:
    return {name: value for name, value in options.items() if value is not None}


def _print_json(found: Sequence[Result]) -> None:
    print(json.dumps([result.to_json() for result in found], allow_nan=False))


@contextmanager
def _progress_bar() -> Iterator[Report]:
    """A bar on standard error or, where that is no terminal, a line for each new step."""
    console = Console(stderr=True)
    columns = (
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        "{task.description}",
    )
    shown = console.is_terminal
    with rich.progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not shown
    ) as bar:
        task = bar.add_task("", total=1)

        def report(done: float, message: str) -> None:
            if not shown and message and message != bar.tasks[0].description:
                print(f"{done:4.0%} {message}", file=sys.stderr, flush=True)
            bar.update(task, completed=done, description=message or None)

        yield report


def main() -> None:
    try:
        app(prog_name="leaklab")
    except LeaklabError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except sweeps.OutOfTime as stop:
        print(stop, file=sys.stderr)
        sys.exit(OUT_OF_TIME)
