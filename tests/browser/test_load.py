import pytest

from benchmarks import load
from benchmarks.server import serving


@pytest.mark.slow
def test_thirty_visitors_during_a_job_see_no_error_from_a_server_under_a_gigabyte():
    load.fill_store(100)
    with load.during_a_job(), serving() as server:
        crowd = load.crowd(server, load.VISITORS, moves=5, pause=0.5)
    assert (len(crowd.seconds), crowd.errors) == (150, [])
    assert crowd.gigabytes < 1
