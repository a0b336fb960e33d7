"""Reading a file's `{-# ... #-}` section, which holds resources. It is checked, and kept as is."""

from __future__ import annotations

from dfa.text.scanner import Scanner


def read_metadata(scanner: Scanner) -> str:
    start = scanner.position
    scanner.expect("{-#")
    if not scanner.sees("#-}"):
        scanner.separated(lambda: _section(scanner))
    scanner.expect("#-}")
    return scanner.text[start : scanner.end]


def _section(scanner: Scanner) -> None:
    of_dialects = scanner.take_keyword("dialect_resources")
    if not of_dialects and not scanner.take_keyword("external_resources"):
        raise scanner.expected("'dialect_resources' or 'external_resources'")
    scanner.expect(":")
    scanner.enclosed("{}", lambda: _group(scanner, of_dialects))


def _group(scanner: Scanner, of_dialect: bool) -> None:
    blobs = scanner.word() == "builtin" and of_dialect
    scanner.expect(":")
    scanner.enclosed("{}", lambda: _entry(scanner, blobs))


def _entry(scanner: Scanner, is_blob: bool) -> None:
    scanner.word_or_string("a resource's name")
    scanner.expect(":")
    if is_blob:
        start = scanner.position
        end = scanner.hex_data_end()
        digits = scanner.text[start + 3 : start + 11] if end > start + 11 else ""
        if not digits or int.from_bytes(bytes.fromhex(digits), "little").bit_count() > 1:
            message = 'expected "0x...": an alignment of four bytes, then the data'
            raise scanner.error(message, start)
        scanner.advance_to(end)
    elif scanner.char == '"':
        scanner.string()
    elif scanner.sees_number():
        scanner.number()
    else:
        scanner.word("a string or a boolean")
