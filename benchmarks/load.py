"""This benchmark times the dashboard under load: thirty visitors who move sliders while a job runs, and a store of
1,000 results.
"""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import cycle, islice

import psutil

from core import NoiseSpec
from core.results.store import BUNDLED, usual_first
from core.runs import jobs
from core.studies import STUDIES, open_store

from .server import Server, serving
from .visitor import Visitor, open_socket

VISITORS, RESULTS, MOVES = 30, 1000, 20
PAUSE = 2  # seconds between one visitor's moves, on average


@dataclass(frozen=True)
class Crowd:
    seconds: list[float]  # of every move
    errors: list[str]
    gigabytes: float  # the server's, at most


@contextmanager
def during_a_job() -> Iterator[None]:
    job = jobs.submit(NoiseSpec(rounds=500))
    try:
        while (status := job.status()).state == "running" and not status.done:
            time.sleep(0.1)
        yield
        assert job.status().state == "running", job.status()
    finally:
        job.cancel()
        while job.status().state == "running":  # with its folder removed too soon, it would never see that
            time.sleep(0.1)


def crowd(server: Server, count: int, moves: int, pause: float) -> Crowd:
    """The visitors are spread over the four study pages."""
    process, peak = psutil.Process(server.process.pid), 0

    def visit(number: int, path: str) -> tuple[list[float], list[str]]:
        nonlocal peak
        with open_socket(server.address) as socket:
            visitor, pauses, seconds = Visitor(socket, path), random.Random(number), []
            visitor.rerun()
            if visitor.errors:
                return [], visitor.errors
            for _ in range(moves):
                visitor.wait(pauses.uniform(0, 2 * pause))
                seconds.append(visitor.move())
                peak = max(peak, process.memory_info().rss)
            return seconds, visitor.errors + ([] if len(visitor.positions) > 1 else [f"{path} did not move"])

    with ThreadPoolExecutor(count) as pool:
        visits = list(pool.map(visit, range(count), cycle(study.path for study in STUDIES.values())))
    seconds, errors = ([each for part in parts for each in part] for parts in zip(*visits, strict=True))
    return Crowd(seconds, errors, peak / 1e9)


def fill_store(count: int) -> None:
    """Store copies of a bundled result of each study, under other keys and without their weights or large pictures."""
    usual = [usual_first(open_store([BUNDLED]).find(study))[0].load() for study in STUDIES]
    for number, result in enumerate(islice(cycle(usual), count)):
        images = {name: png for name, png in result.images.items() if name.endswith("-32")}
        older = result.provenance.model_copy(update={"created": "2000"})  # The pages then show what they did before.
        copy = replace(result, key=f"{result.study}-{number:016x}", provenance=older, images=images, weights={})
        open_store().save(copy)


def time_crowds() -> None:
    print(f"{'during a job':32}{'median, ms':>11}{'95th, ms':>10}{'ratio':>7}{'errors':>8}{'server, GB':>12}")
    with during_a_job(), serving() as server:
        alone = None
        for name, count, pause in (
            ("a visitor a page", len(STUDIES), PAUSE),
            (f"{VISITORS} visitors", VISITORS, PAUSE),
            (f"{VISITORS} visitors who never pause", VISITORS, 0),
        ):
            found = crowd(server, count, MOVES, pause)
            median, slow = statistics.median(found.seconds), statistics.quantiles(found.seconds, n=20)[-1]
            alone = alone or median
            figures = f"{1000 * median:11.0f}{1000 * slow:10.0f}{median / alone:7.1f}{len(found.errors):8}"
            print(f"{name:32}{figures}{found.gigabytes:12.2f}")


def _after_a_breath(act: Callable[[Visitor], float], visitor: Visitor) -> float:
    time.sleep(0.1)  # back to back, TCP would delay its acknowledgements, and add 40 ms at random
    return act(visitor)


def time_stores(folder: str) -> None:
    """Two servers take turns, so that both meet the same machine."""
    with ExitStack() as stack:
        servers = []
        for count in (0, RESULTS):
            os.environ["LEAKLAB_HOME"] = f"{folder}/{count}"
            fill_store(count)
            servers.append(stack.enter_context(serving()))
        print(f"{'ms':32}{'none':>11}{f'{RESULTS:,} results':>15}{'ratio':>7}")
        for study in STUDIES.values():
            visitors = [Visitor(stack.enter_context(open_socket(each.address)), study.path) for each in servers]
            for name, act in (("whole page", Visitor.rerun), ("release", Visitor.move)):
                laps = [[_after_a_breath(act, visitor) for visitor in visitors] for _ in range(2 * MOVES)]
                none, full = (1000 * statistics.median(each) for each in zip(*laps, strict=True))
                print(f"{f'{study.title}, {name}':32}{none:11.1f}{full:15.1f}{full / none:7.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        time_stores(folder)
        os.environ["LEAKLAB_HOME"] = f"{folder}/crowd"
        time_crowds()


if __name__ == "__main__":
    main()
