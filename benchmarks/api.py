"""Times jobs through the Python API, in whichever build runs this file.

python benchmarks/api.py FILE TIMEOUT JOB...

A job is `read`, `print`, `--PASS` or an analysis. The file is read once, and each job has a forked
copy of it. Each prints a line of JSON: CPU seconds, and peak MiB above that of an empty run.
"""

import json
import os
import re
import signal
import sys
import time
from pathlib import Path

import dfa
from dfa.limits import BulkWork
from dfa.passes import run_passes
from dfa.solver import find_analysis

SMALL = Path(__file__).resolve().parent.parent / "examples" / "demo.mlir"


def perform(job, module):
    if job == "print":
        return dfa.to_text(module)
    if job.startswith("--"):
        return run_passes(module, [name.removeprefix("--") for name in job.split()])
    return find_analysis(job)().run(module)


def status(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def peak():
    """Without the pages of files, which a fork does not inherit."""
    return status("VmHWM") - status("RssFile")


def report(job, **figures):
    print(json.dumps({"job": job, **figures}), flush=True)


def in_child(job, module, timeout, base):
    try:
        before = peak()
        perform(job, dfa.read(SMALL))  # Imports are not the job's own work.
        base += peak() - before
        signal.setitimer(signal.ITIMER_PROF, timeout)
        start = time.thread_time()  # The timer makes the process's clock coarse.
        _kept = perform(job, module)  # Nor is freeing the result.
        report(job, seconds=time.thread_time() - start, mebibytes=peak() - base)
    except Exception as error:
        report(job, failure=f"{type(error).__name__}: {error}"[:200])
    finally:
        os._exit(0)


def main(path, timeout, *jobs):
    dfa.read(SMALL)
    base, start = peak(), time.thread_time()
    module = dfa.read(path)
    for job in jobs:
        if job == "read":
            report(job, seconds=time.thread_time() - start, mebibytes=peak() - base)
        elif os.fork() == 0:
            in_child(job, module, float(timeout), base)
        elif (code := os.waitstatus_to_exitcode(os.wait()[1])) == -signal.SIGPROF:
            report(job, seconds=float(timeout), capped=True)
        elif code:
            report(job, failure=f"exit status {code}")
    os._exit(0)


if __name__ == "__main__":
    with BulkWork():
        main(*sys.argv[1:])
