"""Users' Python: files named on the command line, and installed plugins."""

from __future__ import annotations

import os
import sys
from _thread import RLock
from types import ModuleType

from dfa.errors import LoadError, Position, Source, describe

ENTRY_POINT_GROUP = "dfa.plugins"

_files: dict[str, ModuleType] = {}
_loading = RLock()
"""Another thread waits until a file or the plugins have run to their end."""
_plugins_started = _plugins_loaded = False


def load_file(path: str) -> ModuleType:
    """Runs a Python file as a module, once. It can import the files beside it."""
    with _loading:
        return _load_file(path)


def _load_file(path: str) -> ModuleType:
    real = os.path.realpath(path)
    if real in _files:
        return _files[real]
    try:
        with open(path, "rb") as file:
            code = file.read()
    except OSError as error:
        raise LoadError(f"cannot load '{path}': {error.strerror}") from None
    # Last on the path, so that the user's `types.py` or `select.py` hides nothing.
    if os.path.dirname(real) not in sys.path:
        sys.path.append(os.path.dirname(real))
    module = ModuleType(_module_name(real))
    if module.__name__ in sys.modules:
        return sys.modules[module.__name__]
    module.__file__ = path
    sys.modules[module.__name__] = module
    try:
        exec(compile(code, path, "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        raise LoadError(f"cannot load '{path}': {describe(error)}", blame(error)) from error
    _files[real] = module
    return module


def _module_name(path: str) -> str:
    """The name that imports this file, so that it runs once however it is reached."""
    from importlib.util import find_spec
    from zlib import crc32

    stem = os.path.splitext(os.path.basename(path))[0]
    if stem in sys.modules:
        origin = getattr(sys.modules[stem], "__file__", None)
    else:
        spec = find_spec(stem) if stem.isidentifier() else None
        origin = spec and spec.origin
    importable = origin and os.path.realpath(origin) == path
    return stem if importable else f"dfa_loaded_{crc32(os.fsencode(path)):08x}"


def load_plugins() -> None:
    """Imports what installed packages list in the entry point group, once."""
    global _plugins_started, _plugins_loaded
    if _plugins_loaded:
        return
    with _loading:
        # A plugin may itself parse, and so come here again.
        if not _plugins_started:
            _plugins_started = True
            try:
                _load_plugins()
                _plugins_loaded = True
            finally:
                _plugins_started = _plugins_loaded


def _load_plugins() -> None:
    if not _any_plugin_installed():
        return
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            loaded = entry.load()
            if entry.attr and callable(loaded):
                loaded()
        except Exception as error:
            message = f"cannot load the plugin '{entry.name}': {describe(error)}"
            raise LoadError(message, blame(error)) from error


def _any_plugin_installed() -> bool:
    """Takes a millisecond, where importing importlib.metadata takes a third of a small run."""
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except OSError:
            continue
        for name in names:
            if name.endswith((".dist-info", ".egg-info")):
                try:
                    with open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                        if ENTRY_POINT_GROUP.encode() in file.read():
                            return True
                except OSError:
                    continue
    return False


def blame(error: BaseException) -> Position | None:
    """The innermost place in a user's Python that an exception passed through."""
    from linecache import getlines
    from traceback import walk_tb

    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places = [(error.filename, error.lineno)]
    else:
        foreign = {"dfa", *sys.stdlib_module_names}
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "dfa").partition(".")[0] not in foreign
        ]
    for name, line in reversed(places):
        for text in getlines(name)[line - 1 : line]:
            return Position(Source(name, text, line), len(text) - len(text.lstrip()))
    return None
