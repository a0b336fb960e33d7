"""Every pass and analysis, through the command line and the Python API, in both builds."""

import re

from inputs import PROGRAMS, available, program
from measure import CannotMeasure, alternate, median, row, table, through_api, verdict


def all_jobs(setup):
    """The jobs that `--only` leaves, named as api.py takes them."""
    from dfa.passes import pass_names
    from dfa.solver.registry import analysis_names

    names = ["read", "print", *(f"--{name}" for name in pass_names()), *analysis_names()]
    return [name for name in names if re.search(setup.only, name)]


def _command_line(setup, path, job):
    if job == "read":
        return "-", "-", "-"
    words = ["opt", path] if job == "print" else ["opt", path, job]
    if job != "print" and not job.startswith("--"):
        words = ["analyze", path, "--analysis", job]
    commands = [[build / "dfa", *words] for build in setup.builds]
    try:
        compiled, plain = map(median, alternate(commands, setup.runs or 1, setup.timeout))
    except CannotMeasure as error:
        return error, "-", "-"
    finished = not compiled.capped and not plain.capped
    return compiled, plain, verdict(compiled.digest == plain.digest) if finished else "-"


def jobs(setup):
    """each pass and analysis, reading and printing, on real programs"""
    names = all_jobs(setup)
    chosen = [name for name in setup.inputs if name in PROGRAMS]
    for name in chosen or available("duktape", "polybench"):
        path = program(name)
        heads = "API, compiled", "API, plain", "Command, compiled", "Command, plain", "Same output"
        table(f"Each job on {name}", "Job", *heads)
        runs = setup.runs or 1
        api = [through_api(b, [path], names, runs, setup.timeout)[0] for b in setup.builds]
        for job in names:
            row(f"`{job}`", *(each[job] for each in api), *_command_line(setup, path, job))
    print("\nThe API's time is the job's own CPU time. A command also starts, reads and prints.")
