"""Pieces of messages, and finding a name that the user typed."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from unicodedata import normalize

from survalid.errors import InputError


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Iterable[str], most: int = 10) -> str:
    """The first few items, quoted, and how many follow."""
    texts = list(items)
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def refusal(message: str, option: str) -> InputError:
    """An error that points at one field of the spec's dataset."""
    return InputError(message, field=f"dataset.{option}")


def folded(text: str) -> str:
    """Text without the differences of letter case, spacing and how accents are stored."""
    return " ".join(normalize("NFKC", text).casefold().split())


def find(name: str, names: Sequence[str], what: str, field: str | None) -> int:
    """The position of `name`: as written, or else in the one other letter case that exists."""
    if name in names:
        return names.index(name)
    wanted, keys = folded(name), [folded(other) for other in names]
    if keys.count(wanted) == 1:
        return keys.index(wanted)
    near = [n for n, key in zip(names, keys, strict=True) if wanted in (key, key.split(" [")[0])]
    if not near and len(names) > 12:
        alike = [key for key in keys if key[:1] == wanted[:1]][:50_000]
        near = [names[keys.index(key)] for key in get_close_matches(wanted, alike)]
    hint = f"Did you mean {listed(near)}?" if near else f"There are: {listed(names, 12) or 'none'}."
    raise InputError(f"There is no {what} {quoted(name)}. {hint}", field=field)
