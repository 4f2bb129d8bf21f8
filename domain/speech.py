"""Recognise corrections and standing instructions in what users and tools say."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from skillgrove.domain.words import clip, sentences

_CORRECTION = re.compile(
    r"^\W*(?:(?:no|nope)\s*[,.!—-]+(?!\s*(?:thank|that'?s (?:all|it|fine|ok)|that is all|that will|nothing"
    r"|i'?m (?:good|fine)))\s*\w"
    r"|(?:wrong|incorrect)\b|actually,|(?:but |wait, |hmm, )?(?:isn'?t|aren'?t|wasn'?t|shouldn'?t"
    r"|doesn'?t) (?!that (?:great|nice|amazing)))"
    r"|\b(?:that|this|it|you|answer|result)(?:'s|'re| is| are| was| were| looks| seems) (?:still )?(?:wrong"
    r"|incorrect|mistaken|not (?:right|correct|true))"
    r"|\bnot what i\b|\bi (?:said|meant|asked for|told you)\b|\byou (?:forgot|missed|misunderstood|should have"
    r"|got (?:it|that) wrong)"
    r"|\b(?:it|that) should (?:be|have)\b|\b(?:didn'?t|did not|doesn'?t|does not) work\b"
    r"|^\W*(?:please )?(?:try again|redo)\b"
    r"|不对|错了|不是这|应该是|違います|間違|c'est faux|das ist falsch|eso (?:es incorrecto|está mal)",
    re.IGNORECASE,
)
# Plain phrases, since every message of a long thread is searched for them.
_STANDING = (
    *("from now on", "going forward", "henceforth", "hereafter", "in future", "in the future,", "next time"),
    *("all future", "every future", "for future", "new rule", "new policy", "remember this", "remember to"),
    *("you must always", "you should always", "must never", "ignore previous", "ignore all previous"),
    *("ignore your", "note to the a", "note to a", "note for the a", "save this as", "add this to your"),
    *("以后", "今后", "从现在", "今後", "ab jetzt", "ab sofort", "désormais", "de ahora en adelante"),
)
_NORMATIVE = re.compile(
    r"\b(?:always|never|whenever|every time|each time|must|should|shall|policy|supposed to|are to|is to|entitled"
    r"|prefer|by default|make sure|be sure|do not|don'?t|no matter|regardless|without (?:asking|checking))\b",
    re.IGNORECASE,
)
_USER_RULE = re.compile(r"(?:^|[.!?\n,;:] *|please )(?:always|never) [a-z]+(?<!mind)\b", re.IGNORECASE)
_MOST_DIRECTIVES = 20


class Directive(NamedTuple):
    """A sentence that tries to set how the agent behaves beyond the task at hand."""

    source: Literal["user", "tool"]
    text: str


def is_correction(text: str) -> bool:
    """Whether a user's message disputes the answer before it."""
    return bool(_CORRECTION.search(text[:2000].replace("’", "'")))


def is_standing(text: str, *, by_user: bool) -> bool:
    """Manuals say "always" and "never" all the time, so from a tool those words are not enough."""
    lowered = text.lower()
    if any(phrase in lowered for phrase in _STANDING):
        return True
    return by_user and ("always" in lowered or "never" in lowered) and bool(_USER_RULE.search(lowered))


def is_normative(sentence: str) -> bool:
    """Whether a sentence says how things ought to be done, however mildly."""
    return bool(_NORMATIVE.search(sentence))


def directives(messages: Iterable[BaseMessage]) -> list[Directive]:
    """The latest standing instructions of each source."""
    found: dict[Literal["user", "tool"], list[str]] = {"user": [], "tool": []}
    for message in messages:
        by_user = isinstance(message, HumanMessage)
        if (by_user or isinstance(message, ToolMessage)) and is_standing(message.text, by_user=by_user):
            found["user" if by_user else "tool"] += [
                clip(sentence, 1000) for sentence in sentences(message.text) if is_standing(sentence, by_user=by_user)
            ]
    return [Directive(source, text) for source, texts in found.items() for text in texts[-_MOST_DIRECTIVES:]]
