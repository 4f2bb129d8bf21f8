"""Whether two skills are for one job, and whether two rules say one thing."""

import re

from skillgrove.domain.skill import Skill
from skillgrove.domain.words import overlap, stem, tokens, words

# Verbs within a group mean the same. Two jobs whose verbs fall in different groups are different jobs.
_VERBS = [
    "create add register insert new provision",
    "delete remove drop destroy erase purge deprovision",
    "update edit modify change rename",
    "get fetch find look lookup search read list query check retrieve show",
    *"backup restore import export upload download encrypt decrypt encode decode compress decompress".split(),  # noqa: SIM905
    *"install uninstall enable disable lock unlock start stop open close grant revoke book cancel".split(),  # noqa: SIM905
    *"buy sell push pull send receive upgrade downgrade merge split approve reject deploy rollback".split(),  # noqa: SIM905
    *"subscribe unsubscribe charge refund login logout onboard offboard deposit withdraw".split(),  # noqa: SIM905
]
_GROUP = {stem(verb): group for group, verbs in enumerate(_VERBS) for verb in verbs.split()}
_STAGES = {"staging": 0, "production": 1, "prod": 1, "development": 2, "dev": 2}
_DIRECTION = re.compile(r"\b(\w+) (?:\w+ )??(?:to|into) (?:an? )?(\w+)")
_BOILERPLATE = words("asked asks request skill rules calling")
_NEGATION = frozenset({"not", "never", "no", "t", "without", "avoid"})
_ORDER = frozenset({"before", "after"})


def opposed(a: Skill, b: Skill) -> bool:
    """Whether they differ in their verb, their direction or the stage that they act on."""
    for field in ("name", "description"):
        one, other = (tokens(getattr(skill, field)) for skill in (a, b))
        stages = [{_STAGES[word] for word in text if word in _STAGES} for text in (one, other)]
        forth, back = (set(_DIRECTION.findall(" ".join(text))) for text in (one, other))
        if (
            len({_verb(one), _verb(other)} - {None}) > 1
            or (all(stages) and stages[0].isdisjoint(stages[1]))
            or any((target, source) in back - forth for source, target in forth)
        ):
            return True
    return False


def _verb(text: list[str]) -> int | None:
    """The first verb's group. Nearly every job looks something up, so that counts only when it stands alone."""
    groups = [_GROUP[word] for word in map(stem, text) if word in _GROUP]
    return min(groups, key=lambda group: group == _GROUP["find"], default=None)


def likeness(a: Skill, b: Skill) -> float:
    """From 0 to 1, by purpose, instructions and tools. Equal names alone count for little."""
    if opposed(a, b):
        return 0.0
    common = _BOILERPLATE | words(" ".join(a.tools & b.tools))
    described = overlap(*(words(skill.description) - _BOILERPLATE for skill in (a, b)))
    purpose = overlap(*(words(f"{skill.name} {skill.description}") - _BOILERPLATE for skill in (a, b)))
    text = max((purpose + described) / 2, overlap(words(a.body) - common, words(b.body) - common) if described else 0)
    if not (a.tools and b.tools):
        return text
    return text + (1 - text) * overlap(a.tools, b.tools) * 0.4 if a.tools & b.tools else text / 2


def same_job(a: Skill, b: Skill) -> bool:
    """Alike enough for code to merge them, though their names differ."""
    return likeness(a, b) >= 0.6


def related(new: Skill, existing: Skill) -> bool:
    """Alike enough to believe a reviewer who says that the new rules belong in the existing skill."""
    if opposed(new, existing):
        return False
    if new.tools and existing.tools:
        return bool(new.tools & existing.tools)
    own = words(new.body) - _BOILERPLATE
    return len(own & words(existing.text)) >= min(2, len(own)) or any(tool in existing.text for tool in new.tools)


def same_rule(a: str, b: str) -> bool:
    """Nearly the same words, with the same figures, negations and order."""
    if _pivots(a) != _pivots(b):
        return False
    one, other = words(a), words(b)
    if _ORDER.intersection(tokens(a)) or _DIRECTION.search(a.lower()):
        shared = [list(dict.fromkeys(w for w in map(stem, tokens(text)) if w in one & other)) for text in (a, b)]
        if shared[0] != shared[1]:
            return False
    # Each having a word of its own is how "use metres" differs from "use feet".
    return (one <= other or other <= one) and (overlap(one, other) >= 0.8 or a == b)


def _pivots(rule: str) -> set[str]:
    return {"not" if t in _NEGATION else t for t in tokens(rule) if t in _NEGATION | _ORDER or t.isdigit()}
