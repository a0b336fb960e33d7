import pytest

TEXT = '// café\n"toy.op"() {s = "é"} : () -> ()\n'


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
