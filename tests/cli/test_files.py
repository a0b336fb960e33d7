import os
import stat

import pytest

TEXT = '// café\n"toy.op"() {s = "é"} : () -> ()\n'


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


def test_marks_line_ends_paths_and_locales_do_not_change_the_result(opt, folder):
    clean = opt(stdin=TEXT).stdout
    (folder / "prüfung.mlir").write_bytes(("\ufeff" + TEXT.strip().replace("\n", "\r\n")).encode())
    assert "toy.op" in clean
    assert opt("prüfung.mlir", env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}).stdout == clean


def test_bytes_that_are_not_utf8_survive(opt):
    done = opt(stdin=b'"toy.op"() {s = "\xff"} : () -> () // \xfe')
    assert rb'"\FF"' in done.stdout


@pytest.mark.parametrize(
    ("data", "cause", "way_out"),
    [
        (b"ML\xefR\x0d", "MLIR bytecode", "mlir-opt"),
        (b"BC\xc0\xde", "LLVM bitcode", "--import-llvm"),
        (b"; ModuleID = 'a.c'\n", "LLVM IR", "--import-llvm"),
        (b"\ndefine i32 @f() {\n", "LLVM IR", "--import-llvm"),
        (b"@g = global i32 0\n", "LLVM IR", "--import-llvm"),
        ("module {}".encode("utf-16"), "UTF-16", "UTF-8"),
    ],
)
def test_another_format_is_named_with_the_way_out(opt, data, cause, way_out):
    done = opt(stdin=data)
    message = done.stderr.decode()
    assert done.returncode == 1 and message.startswith("<stdin>:")
    assert cause in message and way_out in message


def test_a_missing_file_suggests_its_neighbour(opt):
    done = opt("im.mlir")
    assert done.returncode == 1
    assert "No such file" in done.stderr and "did you mean 'in.mlir'?" in done.stderr
