"""Writing a command's output. A file keeps all but its content, and a failure keeps that too."""

from __future__ import annotations

import errno
import os
import re
import signal
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO, Final

from dfa.errors import DfaError
from dfa.ir.terms import encode

_DESCRIPTOR: Final = r"/(?:dev|proc/(?:self|thread-self))/fd/([0-9]{1,9})"
_STANDARD: Final = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
_MOST_LINKS: Final = 40
_CHUNK: Final = 1 << 16
_FULL: Final = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def is_stream(path: str) -> bool:
    """Whether writing goes to a pipe, a device or a descriptor, which has no content to lose."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def write_output(path: str, *texts: str) -> None:
    """Writes the texts in a row, as UTF-8 whatever the locale. `-` is standard output."""
    descriptor = _descriptor(path)
    try:
        if descriptor == 1:
            sys.stdout.flush()
            _write_text(getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), texts)
        elif descriptor is not None:
            with open(descriptor, "wb", buffering=0, closefd=False) as stream:
                _write_text(stream, texts)
        elif is_stream(path):
            with open(path, "ab", buffering=0) as stream:
                _write_text(stream, texts)
        else:
            with _signals_deferred():
                _write_file(path, texts)
    except BrokenPipeError:
        raise
    except OSError as error:
        target = "standard output" if path == "-" else f"'{path}'"
        raise DfaError(f"cannot write {target}: {error.strerror}") from None


def _descriptor(path: str) -> int | None:
    """The open file that a path stands for. What lies behind it is the caller's, as after `>>`."""
    for _ in range(_MOST_LINKS):
        if path in _STANDARD:
            return _STANDARD[path]
        if match := re.fullmatch(_DESCRIPTOR, path):
            return int(match[1])
        if not os.path.islink(path):
            break
        path = os.path.join(os.path.realpath(os.path.dirname(path)), os.readlink(path))
    return None


def _write_text(stream: BinaryIO, texts: Sequence[str]) -> None:
    """Long texts are cut and short ones gathered, so that each write is about a chunk."""
    data = bytearray()
    for text in texts:
        for start in range(0, len(text), _CHUNK):
            data += encode(text[start : start + _CHUNK])
            if len(data) >= _CHUNK:
                _write(stream, data)
                data = bytearray()
    _write(stream, data)


def _write(stream: BinaryIO, data: bytes | bytearray | memoryview) -> None:
    rest = memoryview(data)
    # An unbuffered stream may take only a part, and one that does not block may take nothing.
    while rest:
        if taken := stream.write(rest):
            rest = rest[taken:]
        else:
            from select import select

            select([], [stream], [])


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Ending in the middle would leave half a file, or a temporary one."""
    arrived: list[int] = []
    handlers = {}
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        # Only the main thread may set handlers, and not every system has each signal.
        with suppress(ValueError, KeyError):
            number = signal.Signals[name]
            handlers[number] = signal.signal(number, lambda number, _: arrived.append(number))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for each in arrived:
            signal.raise_signal(each)


def _write_file(path: str, texts: Sequence[str]) -> None:
    try:
        # The system says whether the file may be written. Nothing is cut off yet.
        descriptor = os.open(path, os.O_WRONLY)
    except FileNotFoundError:
        if path.endswith(os.sep):
            raise OSError(errno.EISDIR, "that names a folder; give the name of a file") from None
        os.stat(os.path.dirname(path) or (path and os.curdir))
        _replace(os.path.realpath(path), texts, None)
        return
    with open(descriptor, "wb", buffering=0) as file:
        old = os.fstat(descriptor)
        if old.st_nlink == 1:
            try:
                _replace(os.path.realpath(path), texts, old)
                return
            except OSError as error:
                # Otherwise the folder is read-only, the owner is another, or the file is mounted.
                if error.errno in _FULL:
                    raise
        _overwrite(file, path, encode("".join(texts)), old.st_size)


def _replace(path: str, texts: Sequence[str], old: os.stat_result | None) -> None:
    """Puts a new file in the path's place in one step. It is like the `old` one, or this raises."""
    temporary = os.path.join(os.path.dirname(path), f".dfa-{os.urandom(6).hex()}.tmp")
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    try:
        with open(descriptor, "wb", buffering=0) as file:
            _write_text(file, texts)
            if old is not None:
                os.fchown(descriptor, old.st_uid, old.st_gid)
                _copy_extended_attributes(path, descriptor)
                os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
        os.replace(temporary, path)
    except BaseException:
        os.remove(temporary)
        raise


def _copy_extended_attributes(path: str, descriptor: int) -> None:
    """They hold the access control list, of which a new file may have inherited another."""
    if sys.platform == "linux":
        try:
            names = os.listxattr(path)
        except OSError as error:
            if error.errno == errno.ENOTSUP:
                return
            raise
        for name in set(os.listxattr(descriptor)).difference(names):
            os.removexattr(descriptor, name)
        for name in names:
            os.setxattr(descriptor, name, os.getxattr(path, name))


def _overwrite(file: BinaryIO, path: str, data: bytes, size: int) -> None:
    """Writes in place. The file grows first, so a full disk shows before any of it is changed."""
    earlier = b""
    with suppress(PermissionError), open(path, "rb") as reading:
        earlier = reading.read(len(data))
    try:
        for start, end in ((size, len(data)), (0, size)):
            file.seek(start)
            _write(file, memoryview(data)[start:end])
        file.truncate(len(data))
    except OSError:
        file.truncate(size)
        file.seek(0)
        _write(file, earlier)
        raise
