"""The condensed records of a file, kept until it or anything that it includes changes."""

from __future__ import annotations

import marshal
import os
import re
from contextlib import suppress
from hashlib import blake2b

from dfa.errors import LoadError

Condensed = tuple[dict[str, bytes], dict[str, bytes]]
"""The ops, and the types and attributes. Each is marshalled alone, to be read when it is met."""

_INCLUDE = re.compile(rb'include(?:\s|/\*.*?\*/|//[^\n]*\n)*+"([^"\n]+)"')
_CONDENSERS = ("cache", "records", "type_code", "type_recipes", "term_records", "op_records")
"""The modules that decide what an entry holds."""
_DIGEST_SIZE = 20


def _digest(*pieces: bytes) -> bytes:
    return blake2b(b"\0".join(pieces), digest_size=_DIGEST_SIZE).digest()


class Sources:
    """Finds and hashes files as TableGen would find them, reading each once."""

    def __init__(self, folders: list[str]) -> None:
        self.folders = folders
        self._files: dict[str, tuple[bytes, list[str]] | None] = {}

    def folders_for(self, path: str) -> list[str]:
        return [*self.folders, os.path.dirname(path) or "."]

    def _file(self, path: str) -> tuple[bytes, list[str]] | None:
        """Its digest and what it may include: a mention in a comment counts too."""
        if path not in self._files:
            self._files[path] = None
            if os.path.isfile(path):
                with suppress(OSError), open(path, "rb") as file:
                    data = file.read()
                    names = _INCLUDE.findall(data) if not path.endswith((".json", ".py")) else []
                    self._files[path] = _digest(data), [os.fsdecode(name) for name in names]
        return self._files[path]

    def digest(self, path: str) -> bytes:
        own = [os.path.join(os.path.dirname(__file__), f"{name}.py") for name in _CONDENSERS]
        folders = ["", *self.folders_for(path)]
        names, digests = [os.path.abspath(path), *own], []
        seen = set(names)
        for name in names:
            for folder in folders:
                found = self._file(os.path.join(folder, name))
                if found is not None:
                    digests.append(found[0])
                    names += [each for each in dict.fromkeys(found[1]) if each not in seen]
                    seen.update(found[1])
                    break
            else:
                digests.append(b"")
        return _digest(*digests)


def _entry(path: str, folders: list[str], tool: str) -> str:
    """There is one entry for each way of loading a file, so editing it does not fill the disk."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    words = [tool, *[os.path.abspath(each) for each in (path, *folders)]]
    return os.path.join(home, "dfa", "tablegen", _digest(*map(os.fsencode, words)).hex())


def condensed(path: str, sources: Sources, tool: str) -> Condensed:
    try:
        os.stat(path)
    except OSError as error:
        raise LoadError(f"cannot load '{path}': {error.strerror}") from None
    entry, digest = _entry(path, sources.folders, tool), sources.digest(path)
    # What comes through a pipe cannot be read twice, and so has no digest.
    lasting = os.path.isfile(path)
    with suppress(OSError), open(entry, "rb") as file:
        seal, data = file.read(_DIGEST_SIZE), file.read()
        if lasting and seal == _digest(digest, data):
            kept: Condensed = marshal.loads(data)
            return kept

    from dfa.dialects.tablegen.dumps import condense_file

    fresh = condense_file(path, sources.folders_for(path), tool)
    if lasting and Sources(sources.folders).digest(path) == digest:
        data = marshal.dumps(fresh)
        with suppress(OSError):
            os.makedirs(os.path.dirname(entry), mode=0o700, exist_ok=True)
            with open(entry, "wb") as target:
                # An entry that is cut short, or that two runs wrote at once, fails its seal.
                target.write(_digest(digest, data) + data)
    return fresh
