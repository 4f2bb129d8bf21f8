"""Valid skill names, from a title in any script."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from skillgrove.domain.ids import derive_id

MAX_NAME_CHARS = 64
_MAX_NAME_BYTES = 240  # a name is also a folder's name


def is_valid_name(name: str) -> bool:
    """Whether the Agent Skills specification allows the name."""
    return (
        len(name) <= MAX_NAME_CHARS
        and len(name.encode(errors="replace")) <= _MAX_NAME_BYTES
        and name == unicodedata.normalize("NFKC", name).lower()
        and all(part.isalnum() for part in name.split("-"))
    )


def skill_name(title: str) -> str:
    """A valid name. Where making it drops more than punctuation, a digest keeps it distinct."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", title).lower()).strip()
    unmarked = "".join(c for c in folded if not unicodedata.category(c).startswith("M"))
    name = "-".join(re.findall(r"[^\W_]+", unmarked))
    lossy = unmarked != folded or any(c in "+#" or unicodedata.category(c) == "So" for c in folded)
    return name if is_valid_name(name) and not lossy else _suffixed(name, derive_id(folded, length=6))


def alternatives(name: str) -> Iterator[str]:
    """The name, then name-2, name-3 and so on."""
    yield name
    yield from (_suffixed(name, str(number)) for number in itertools.count(2))


def _suffixed(name: str, suffix: str) -> str:
    stem = name[: MAX_NAME_CHARS - len(suffix) - 1]
    while not is_valid_name(joined := f"{stem.rstrip('-') or 'skill'}-{suffix}"):
        stem = stem[:-1]
    return joined
