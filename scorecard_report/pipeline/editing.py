"""Set or remove keys in a settings file, and leave every other byte of it alone.

tomlkit edits one statement at a time. Given the whole file, it would put a new key below the
comments that introduce the next section.
"""

import os
import re
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import tomlkit
from tomlkit.exceptions import TOMLKitError

from scorecard_report.archive.folder import check_outside_packs, write_durably
from scorecard_report.errors import ScorecardError
from scorecard_report.pipeline.toml_text import BARE_KEY, dotted, toml
from scorecard_report.settings import MAX_SETTINGS_BYTES, parse_settings, read_settings

Keys = tuple[str, ...]
Changes = Mapping[Keys, Any]  # `None` removes the key

_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_LONG_STRING = r'"{3}(?:[^\\]|\\[\s\S])*?"{3,5}' + r"|'{3}[\s\S]*?'{3,5}"
_TOKEN = re.compile(rf"{_LONG_STRING}|{_STRING}|#[^\r\n]*|[\[\]{{}}\n]")
_NAME = rf"[ \t]*(?:{BARE_KEY}|{_STRING})[ \t]*"
_OPENING = re.compile(rf"[ \t]*(?P<heading>\[*)(?P<keys>{_NAME}(?:\.{_NAME})*)")


@dataclass(frozen=True)
class _Statement:
    """A heading, a key with its whole value, or a line that holds neither."""

    text: str
    table: Keys  # the section that it lies in, or opens
    keys: Keys | None  # from the top of the file; `None` for a comment or a blank line

    @property
    def is_heading(self) -> bool:
        return self.keys == self.table

    def lies_under(self, keys: Keys) -> bool:
        return self.keys is not None and self.keys[: len(keys)] == keys


def edit_settings(path: Path, changes: Changes) -> bool:
    """Make all the changes or none, and only if they leave valid settings. Says whether the file
    is now different.
    """
    check_outside_packs(path)
    read_settings(path)
    before = path.read_bytes()
    try:
        after = edited_bytes(before, changes, path)
    except ScorecardError as error:
        raise ScorecardError(f"{path} was left as it is. With the change, {error}") from None
    if after != before:
        replace_settings(path, before, after)
    return after != before


def edited_bytes(before: bytes, changes: Changes, path: Path) -> bytes:
    text = before.decode("utf-8-sig")
    byte_order_mark = before.removesuffix(text.encode())
    after = byte_order_mark + with_keys(text, changes).encode()
    check_loadable(after, path)
    return after


def check_loadable(content: bytes, path: Path) -> None:
    """Refuse to write what a build would refuse to read."""
    if len(content) > MAX_SETTINGS_BYTES:
        raise ScorecardError(f"{path.name} would be over the limit of 5 MB for settings.")
    parse_settings(content, path.name, path.parent)


def replace_settings(path: Path, before: bytes, after: bytes) -> None:
    """In one step, and only if the file still holds what was there `before`."""
    path = path.resolve()
    if not os.access(path, os.W_OK):  # a rename would not ask
        raise ScorecardError(f"{path} is read-only, and was left as it is. Make it writable.")
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}")
    try:
        write_durably(draft, after)
        shutil.copymode(path, draft)
        if path.read_bytes() != before:
            raise ScorecardError(f"Another program has just changed {path}. Try again.")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def with_keys(text: str, changes: Changes) -> str:
    """Valid TOML with these keys set or removed. No comment is lost, even on a removed key."""
    newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    unended = bool(text) and not text.endswith("\n")
    edited = text + newline * unended
    for keys, value in changes.items():
        wanted = tomllib.loads(edited)
        if not _apply(wanted, keys, value):
            continue
        with suppress(TOMLKitError, tomllib.TOMLDecodeError):
            edited = _edit(list(_statements(edited)), keys, value, newline)
            if _filled(tomllib.loads(edited)) == _filled(wanted):
                continue
        raise ScorecardError(
            f"{dotted(keys)} could not be written in the form that the file uses. Give "
            f"[{dotted(keys[:-1])}] a section of its own, or edit it by hand."
        )
    return edited.removesuffix(newline) if unended else edited


def _apply(table: dict[str, Any], keys: Keys, value: Any) -> bool:
    """Make the change in parsed TOML, and say whether it is one."""
    for key in keys[:-1]:
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ScorecardError(f"{dotted(keys)} cannot be set: {key!r} is not a single table.")
    old = table.pop(keys[-1], None)
    if value is not None:
        table[keys[-1]] = tomllib.loads(f"x = {toml(value)}")["x"]
    return bool(old != table.get(keys[-1]))


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """Without empty tables: one that was made of dotted keys goes with the last of them."""
    inner = {key: _filled(x) if isinstance(x, dict) else x for key, x in table.items()}
    return {key: x for key, x in inner.items() if x != {}}


def _statements(text: str) -> Iterator[_Statement]:
    table: Keys = ()
    start = depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and not depth:
            whole, start = text[start : token.end()], token.end()
            if not (opening := _OPENING.match(whole)):
                yield _Statement(whole, table, None)
            elif opening["heading"]:
                table = _keys(opening["keys"])
                yield _Statement(whole, table, table)
            else:
                yield _Statement(whole, table, table + _keys(opening["keys"]))


def _keys(text: str) -> Keys:
    keys, nested = [], tomllib.loads(f"{text} = {{}}")
    while nested:
        ((key, nested),) = nested.items()
        keys.append(key)
    return tuple(keys)


def _comments(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]


def _edit(statements: list[_Statement], keys: Keys, value: Any, newline: str) -> str:
    texts = [one.text for one in statements]
    for i, one in enumerate(statements):
        holds = one.keys and not one.is_heading and keys[: len(one.keys)] == one.keys
        if holds and (value is not None or one.keys != keys):
            texts[i] = _rewritten(one, keys, value, newline)
            return "".join(texts)
        if one.lies_under(keys):
            texts[i] = "".join(comment + newline for comment in _comments(one.text))
    if value is None:
        return "".join(texts)
    return _with_new_key(list(_statements("".join(texts))), keys, value, newline)


def _laid_out(value: Any, newline: str) -> str:
    """A list of lists has a line for each."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple):
        return f"[{newline}{''.join(f'  {toml(item)},{newline}' for item in value)}]"
    return toml(value)


def _rewritten(one: _Statement, keys: Keys, value: Any, newline: str) -> str:
    """A statement that is the key's own, or an inline table that the key lies in."""
    document = tomlkit.parse(one.text)
    table: Any = document
    *parents, last = keys[len(one.table) :]
    while parents and parents[0] in table:
        table = table[parents.pop(0)]
    for parent in reversed(parents):
        last, value = parent, {last: value}
    if value is None:
        del table[last]
    else:
        table[last] = tomlkit.value(_laid_out(value, newline) if one.keys == keys else toml(value))
    text = tomlkit.dumps(document)
    kept = _comments(text)
    # Those among the items of the old value move above the key.
    return "".join(c + newline for c in _comments(one.text) if c not in kept) + text


def _with_new_key(statements: list[_Statement], keys: Keys, value: Any, newline: str) -> str:
    """After the last key of its table, and in that key's form; or else under a new heading."""
    texts, parent = [one.text for one in statements], keys[:-1]

    def line(table: Keys, indent: str = "") -> str:
        return f"{indent}{dotted(keys[len(table) :])} = {_laid_out(value, newline)}{newline}"

    beside = [
        (i, one)
        for i, one in enumerate(statements)
        if one.lies_under(parent) and len(one.table) <= len(parent)
    ]
    if beside:
        i, last = beside[-1]
        texts[i] += line(last.table, last.text.removesuffix(last.text.lstrip(" \t")))
    elif not parent:
        texts.insert(0, line(parent))
    elif (stub := _stub_of(statements, parent)) is not None:
        texts[stub] = texts[stub].lstrip("# \t") + line(parent)
    else:
        gap = newline if texts and texts[-1].strip() else ""
        texts.append(f"{gap}[{dotted(parent)}]{newline}{line(parent)}")
    return "".join(texts)


def _stub_of(statements: list[_Statement], table: Keys) -> int | None:
    """The table's heading as a comment, if making it real would capture no key below it."""
    free = True
    for i, one in reversed(list(enumerate(statements))):
        if one.keys is not None:
            free = one.is_heading
        elif free and one.text.strip().lstrip("# \t") == f"[{dotted(table)}]":
            return i
    return None
