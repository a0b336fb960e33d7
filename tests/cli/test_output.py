import os
import signal
import stat
import subprocess

import pytest

TEXT = '"toy.op"() : () -> ()\n'
NOBODY = 65534
IS_ROOT = os.geteuid() == 0
WRITERS = ["dfa opt in.mlir", "dfa analyze in.mlir --analysis constants"]


@pytest.fixture
def as_user(shell, tool):
    """Root without its capabilities obeys permissions, and can still read the installation."""
    return lambda line: shell(
        line, *([tool("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if IS_ROOT else [])
    )


@pytest.fixture
def out(folder):
    (folder / "sub").mkdir()
    (folder / "sub/out").write_text("earlier")
    yield folder / "sub/out"
    (folder / "sub").chmod(0o755)


def test_output_can_replace_the_input_and_keeps_its_mode_and_links(opt, folder):
    expected = opt("in.mlir", "--drop").stdout
    (folder / "in.mlir").chmod(0o640)
    (folder / "link.mlir").symlink_to("in.mlir")
    earlier = (folder / "in.mlir").stat().st_ino
    assert opt("link.mlir", "--drop", "-o", "link.mlir").returncode == 0
    assert (folder / "link.mlir").is_symlink() and (folder / "in.mlir").read_text() == expected
    assert stat.S_IMODE((folder / "in.mlir").stat().st_mode) == 0o640
    assert (folder / "in.mlir").stat().st_ino != earlier
    assert sorted(os.listdir(folder)) == ["in.mlir", "link.mlir", "toy.py"]


def test_a_failure_leaves_the_output_file_alone(opt, folder):
    (folder / "out.mlir").write_text("earlier")
    done = opt("--split-input-file", "-o", "out.mlir", stdin=TEXT + "// -----\nnonsense")
    assert done.returncode == 1 and (folder / "out.mlir").read_text() == "earlier"


def test_a_pipe_is_written_to_and_not_replaced(opt, folder):
    expected = opt("in.mlir").stdout
    assert opt("in.mlir", "-o", "/dev/stdout").stdout == expected
    os.mkfifo(folder / "pipe")
    reader = os.open(folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert opt("in.mlir", "-o", "pipe").returncode == 0
    assert os.read(reader, 10_000).decode() == expected and (folder / "pipe").is_fifo()
    os.close(reader)


def test_an_output_that_cannot_be_written_is_named(opt):
    done = opt("in.mlir", "-o", "nowhere/out.mlir")
    assert done.returncode == 1 and "cannot write 'nowhere/out.mlir'" in done.stderr


@pytest.mark.parametrize("command", WRITERS)
def test_a_read_only_file_is_refused(command, as_user, out):
    out.chmod(0o444)
    done = as_user(f"{command} -o sub/out")
    assert (done.returncode, out.read_text()) == (1, "earlier")
    assert done.stderr == "error: cannot write 'sub/out': Permission denied\n"


@pytest.mark.parametrize("earlier", ["short", "long" * 1000], ids=len)
@pytest.mark.parametrize("command", WRITERS)
def test_a_writable_file_in_a_read_only_folder_is_written(command, earlier, as_user, out):
    out.write_text(earlier)
    out.parent.chmod(0o555)
    done = as_user(f"{command} -o sub/out && {command}")
    assert done.returncode == 0 and out.read_text() == done.stdout


@pytest.mark.parametrize("who", ["shell", "as_user"])
def test_a_file_keeps_its_owner_group_and_mode(who, request, out):
    owner = (NOBODY, NOBODY) if IS_ROOT else (os.getuid(), max([os.getgid(), *os.getgroups()]))
    os.chown(out, *owner)
    out.chmod(0o626)
    assert request.getfixturevalue(who)("dfa opt in.mlir -o sub/out").returncode == 0
    after = out.stat()
    assert (after.st_uid, after.st_gid, stat.S_IMODE(after.st_mode)) == (*owner, 0o626)
    assert "toy.kept" in out.read_text() and os.listdir(out.parent) == ["out"]


def test_hard_links_stay_one_file(shell, folder, out):
    assert shell("ln sub/out twin && dfa opt in.mlir -o sub/out").returncode == 0
    assert out.samefile(folder / "twin") and "toy.kept" in out.read_text()


def test_a_new_file_follows_the_umask_and_a_dangling_link(shell, folder):
    assert shell("umask 027; ln -s new link; dfa opt in.mlir -o link").returncode == 0
    assert (folder / "link").is_symlink() and stat.S_IMODE((folder / "new").stat().st_mode) == 0o640


@pytest.mark.parametrize("path", ["newdir/", "newdir/.", "newdir/../x", "sub", "sub/out/", "''"])
def test_what_cannot_name_a_file_is_refused_and_makes_none(path, shell, folder, out):
    before = sorted(folder.rglob("*"))
    done = shell(f"dfa opt in.mlir -o {path}")
    assert done.returncode == 1 and done.stderr.startswith("error: cannot write")
    assert sorted(folder.rglob("*")) == before and out.read_text() == "earlier"


@pytest.mark.parametrize("size", [7, 2000, 9000])
@pytest.mark.parametrize("link", ["true", "ln sub/out twin"])
def test_a_write_that_runs_out_of_room_keeps_the_old_content(link, size, shell, folder, out):
    (folder / "in.mlir").write_text(TEXT * 200)
    out.write_text("x" * size)
    done = shell(f"{link}; ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 dfa opt in.mlir -o sub/out")
    assert done.returncode == 1 and "File too large" in done.stderr
    assert out.read_text() == "x" * size and os.listdir(out.parent) == ["out"]


def test_a_signal_waits_until_the_file_is_whole(shell, folder, out):
    (folder / "stop.py").write_text(
        "import os, signal\nchown = os.fchown\n"
        "os.fchown = lambda *given: (signal.raise_signal(signal.SIGTERM), chown(*given))"
    )
    assert shell("exec dfa opt in.mlir --load stop.py -o sub/out").returncode == -signal.SIGTERM
    assert "toy.kept" in out.read_text() and os.listdir(out.parent) == ["out"]


@pytest.mark.parametrize("words", ["/dev/stdout >>", "link >>", "/dev/fd/5 5>>", "/dev/stderr 2>>"])
def test_a_descriptor_is_written_where_its_owner_left_it(words, shell, out):
    assert shell(f"ln -s /dev/stdout link; dfa opt in.mlir -o {words}sub/out").returncode == 0
    assert out.read_text().startswith("earliermodule {")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("dfa opt <&-", 1, "cannot read standard input: Bad file descriptor"),
        ("dfa run - <&-", 1, "cannot read standard input: Bad file descriptor"),
        ("dfa opt /dev/stdin <&-", 1, "cannot read standard input: Bad file descriptor"),
        ("dfa opt in.mlir <&-", 0, ""),
        *[(f"{each} >&-", 1, "cannot write standard output: Bad") for each in WRITERS],
        ("dfa --help >&-", 1, "cannot write standard output: Bad"),
        ("dfa opt in.mlir >/dev/full", 1, "cannot write standard output: No space"),
        ("dfa opt in.mlir --mlir-timing -o new <&- >&- 2>&- && grep -q toy.kept new", 0, ""),
        ("dfa opt missing.mlir 2>&-", 1, ""),
        ("dfa opt --nonsense 2>&-", 2, ""),
        ("dfa opt --nonsense 2>/dev/full", 2, ""),
    ],
)
def test_a_closed_or_full_stream_matters_only_where_it_is_needed(line, status, message, shell):
    done = shell(line)
    assert (done.returncode, done.stderr.count("\n")) == (status, bool(message)), done.stderr
    assert message in done.stderr and "error" not in done.stdout


@pytest.mark.parametrize(
    ("words", "stream", "status"),
    [("in.mlir", "stdout", 141), ("in.mlir --mlir-timing", "stderr", 141), ("--x", "stderr", 2)],
)
def test_a_pipe_without_a_reader_ends_the_command_quietly(
    words, stream, status, environment, folder
):
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, stream: writing}
    done = subprocess.run(["dfa", "opt", *words.split()], cwd=folder, env=environment, **streams)
    os.close(writing)
    assert done.returncode == status and not done.stderr


def test_a_pipe_that_does_not_block_gets_all_of_the_output(environment, folder):
    (folder / "in.mlir").write_text(TEXT * 20_000)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    process = subprocess.Popen(["dfa", "opt", folder / "in.mlir"], env=environment, stdout=writing)
    os.close(writing)
    with open(reading, "rb", buffering=0) as pipe:
        output = b"".join(iter(lambda: pipe.read(16), b""))
    assert (process.wait(), output.count(b"toy.op")) == (0, 20_000)
