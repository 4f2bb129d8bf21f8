"""The words that carry a text's meaning, for comparing texts without a model."""

import re
import time
import unicodedata

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could
    d did do does doing each for from get got had has have having he hello her here hey hi him his how i if in
    into is it its just let like ll m many may me might more most much must my need no nor not now of off ok okay on
    once only or other our out over own please re s same she should so some such t tell than thank thanks that
    the their them then there these they this those through to too under until up us use used using ve very want
    was we were what when where which while who whom why will with would yes you your""".split()  # noqa: SIM905
)

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ing|ies|ied|es|ed|(?<!s)s|e|y)$")


def spaced(text: str) -> str:
    """Scripts that are written without spaces become overlapping pairs of characters."""
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(
        lambda run: f" {' '.join(run[0][i : i + 2] for i in range(max(1, len(run[0]) - 1)))} ",
        unicodedata.normalize("NFKC", text),
    )


def tokens(text: str) -> list[str]:
    """Every word, in lower case and in order."""
    return re.findall(r"[^\W_]+", spaced(text).casefold())


def stem(word: str) -> str:
    return _SUFFIX.sub("", word)


def words(text: str) -> frozenset[str]:
    """The stems of the words that are not stop words."""
    return frozenset(stem(token) for token in set(tokens(text)) - STOP_WORDS)


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of all their words that the two have in common."""
    return len(a & b) / len(a | b) if a or b else 0.0


def sentences(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"(?<=[.!?])\s+|[\n。！？]|\\n", text) if part.strip()]


def clip(text: str, limit: int) -> str:
    """The head and tail of a long text, with a count of what was cut."""
    if len(text) <= limit:
        return text
    keep = max(limit - 32, 4)
    return f"{text[: keep - keep // 4]} [{len(text) - keep:,} characters cut] {text[-(keep // 4) :]}"


def single_spaced(text: object) -> str:
    return " ".join(str(text).split())


def folded(text: str) -> str:
    """The text without what people vary freely: case, spacing and the forms of a character."""
    return single_spaced(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def printable(text: object) -> str:
    """Characters that would steer a terminal, or hide from a reviewer, are spelled out."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], str(text).replace("\r\n", "\n"))


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")
