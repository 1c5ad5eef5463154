"""Loaded by every Python process that has this folder on its path. The system kills it in the middle of one write.

Once it opens a file whose path matches FAULT_FILE for writing, no file may grow past FAULT_BYTES.
"""

import os
import resource
import signal
import sys
from fnmatch import fnmatch

PATTERN, BYTES = os.environ["FAULT_FILE"], int(os.environ["FAULT_BYTES"])


def arm(event, arguments):
    if event == "open" and arguments[2] & os.O_WRONLY and fnmatch(str(arguments[0]), PATTERN):
        resource.setrlimit(resource.RLIMIT_FSIZE, (BYTES, BYTES))


sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it, so that the write would only fail
sys.addaudithook(arm)
