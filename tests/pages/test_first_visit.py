import subprocess
import sys

from core import paths

TWO_VISITORS = """
import sys, threading
import pages.widgets.frame
from pages.widgets.first_visit import pandas_afterwards

def visit(meanwhile=lambda: None):
    with pandas_afterwards():
        meanwhile()
        print(hasattr(sys.modules.get("pandas"), "DataFrame"))

second = threading.Thread(target=visit)
visit(lambda: (second.start(), second.join(0.3)))
second.join()
"""


def test_the_first_visitor_does_without_pandas_and_the_second_waits_for_all_of_it():
    seen = subprocess.check_output([sys.executable, "-c", TWO_VISITORS], cwd=paths.ROOT, text=True)
    assert seen.split() == ["False", "True"]
