"""This benchmark times each study's `quick` preset as the dashboard runs it, from the click to the stored result,
beside its estimate.
"""

import os
import tempfile
import time

from core.runs import jobs
from core.runs.estimate import estimate_seconds
from core.studies import STUDIES, make_spec


def main() -> None:
    print(f"{'study':10}{'seconds':>8}{'estimate':>10}  outcome")
    with tempfile.TemporaryDirectory() as home:
        os.environ["LEAKLAB_HOME"] = home
        for study in STUDIES:
            spec, started = make_spec(study, {}), time.perf_counter()
            job = jobs.submit(spec)
            while job.status().state == "running":
                time.sleep(0.2)
            print(f"{study:10}{time.perf_counter() - started:8.0f}{estimate_seconds(spec):10.0f}  {job.status().state}")


if __name__ == "__main__":
    main()
