"""Running and timing processes, and printing tables. Memory is read as Linux gives it."""

import hashlib
import json
import os
import select
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

HERE = Path(__file__).resolve().parent
_SAMPLE_SECONDS = 0.02


class CannotMeasure(Exception):
    """A tool is missing, or a command failed."""


@frozen
class Timing:
    seconds: float
    mebibytes: float = 0
    capped: bool = False
    """It was stopped, so it needs more than `seconds`."""
    digest: str = ""
    """Of what it printed."""
    start: str = ""
    """The start of what it printed."""

    def __str__(self):
        if self.capped:
            return f"over {self.seconds:.3g} s"
        return f"{self.seconds:.3g} s, {self.mebibytes:.0f} MiB"


@frozen
class Setup:
    """The two builds, as the folders of their programs, and how long to measure."""

    compiled: Path
    plain: Path
    runs: int | None
    timeout: float
    only: str
    shrink: int
    inputs: tuple[str, ...]

    @property
    def builds(self):
        return [self.compiled, self.plain]


def _family(pid):
    found = [pid]
    for each in found:
        with suppress(OSError):
            found += map(int, Path(f"/proc/{each}/task/{each}/children").read_text().split())
    return found


def _shared_mebibytes(pids):
    """A page that several of these processes share counts once."""
    kibibytes = 0
    for pid in pids:
        with suppress(OSError, IndexError):
            text = Path(f"/proc/{pid}/smaps_rollup").read_text()
            kibibytes += int(text.split("\nPss:")[1].split()[0])
    return kibibytes / 1024


def run(command, timeout, watch=True, findings=False):
    """Runs a whole process. `watch` samples the memory of its children, which slows those.

    A command that reports `findings` may exit with 1, if it writes no error.
    """
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start, sampled = time.perf_counter(), 0
        try:
            process = subprocess.Popen(command, stdout=output, stderr=errors)
        except FileNotFoundError:
            raise CannotMeasure(f"{command[0]} is missing") from None
        ending = os.pidfd_open(process.pid)
        capped = False
        while not select.select([ending], [], [], _SAMPLE_SECONDS)[0]:
            family = _family(process.pid)
            if time.perf_counter() - start > timeout:
                capped = True
                for pid in family:
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
            elif watch and len(family) > 1:
                sampled = max(sampled, _shared_mebibytes(family))
        seconds = time.perf_counter() - start
        os.close(ending)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if capped:
            return Timing(timeout, capped=True)
        output.seek(0)
        errors.seek(0)
        has_findings = findings and process.returncode == 1 and not errors.peek()
        if process.returncode and not has_findings:
            reason = (errors.read(300) or output.read(300)).decode(errors="replace")
            raise CannotMeasure(f"{' '.join(map(str, command))} failed: {reason}")
        head = output.read(1000).decode(errors="replace")
        output.seek(0)
        digest = hashlib.file_digest(output, "sha256").hexdigest()
        return Timing(seconds, max(usage.ru_maxrss / 1024, sampled), False, digest, head)


def alternate(commands, runs, timeout):
    """Each command's timings, from running them in turn. One that is stopped is not run again.

    Only the first round is watched, so from three rounds up the median is free of that cost.
    """
    columns = [[run(command, timeout)] for command in commands]
    for _ in range(runs - 1):
        for command, column in zip(commands, columns, strict=True):
            column.append(column[0] if column[0].capped else run(command, timeout, watch=False))
    return columns


def median(timings):
    """The median time, with the highest memory."""
    middle = sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]
    seconds = statistics.median(timing.seconds for timing in timings)
    return evolve(middle, seconds=seconds, mebibytes=max(timing.mebibytes for timing in timings))


def ratio(ours, theirs):
    """The median, over the rounds, of one time divided by the other."""
    return statistics.median(a.seconds / b.seconds for a, b in zip(ours, theirs, strict=True))


def script_lines(build, script, *arguments):
    """The lines of JSON that a script of this folder prints under a build's Python."""
    command = [build / "python", "-P", HERE / script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise CannotMeasure(f"{script} failed: {done.stderr[-300:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def through_api(build, paths, jobs, runs, timeout):
    """For each of the files in turn, each job's best timing in api.py, or why it has none.

    On a shared machine CPU time doubles for minutes on end, which a median does not hide.
    """
    found = [{job: [] for job in jobs} for _ in paths]
    for _ in range(runs):
        for path, own in zip(paths, found, strict=True):
            for line in script_lines(build, "api.py", path, timeout, *jobs):
                own[line.pop("job")].append(line)
    return [{job: _summary(lines) for job, lines in own.items()} for own in found]


def _summary(lines):
    failures = [f"failed: {line['failure']}" for line in lines if "failure" in line]
    return failures[0] if failures else Timing(**min(lines, key=lambda line: line["seconds"]))


def verdict(met):
    return "yes" if met else "**no**"


def table(title, *heads):
    print(f"\n## {title}\n")
    row(*heads)
    row(*["---"] * len(heads))


def row(*cells):
    texts = [" ".join(str(cell).replace("|", "/").split()) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)
