"""Rules and their support, and the candidate texts that are made of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from skillgrove.domain import front_matter
from skillgrove.domain.edits import Edit, apply_edits, one_line
from skillgrove.domain.evolve.cases import grouped
from skillgrove.domain.evolve.faults import Kind
from skillgrove.domain.evolve.passages import missing, passages, without
from skillgrove.domain.ids import derive_id
from skillgrove.domain.likeness import same_rule
from skillgrove.domain.skill import Skill
from skillgrove.domain.words import words

Origin = Literal["original", "rules", "deletion", "rules and deletion", "rewrite", "restored"]

_INSTRUCTS = re.compile(
    r"(?i)\b(?:always|never|only|alone|must|should|do not|don't|if|when|whenever|unless|otherwise|instead)\b"
)


class Patch(BaseModel):
    """One analyst's proposal for one cluster."""

    cluster: str
    kind: Kind
    rule: str
    traces: list[str] = Field(description="The runs that it answers.")
    shown: list[str] = Field(description="Those that the analyst read.")
    round: int
    by: Literal["model", "code"] = "model"
    refused: str | None = Field(default=None, description="Why it went into no candidate.")


class Rule(BaseModel):
    """Patches that say one thing."""

    text: str
    clusters: list[str]
    traces: list[str]
    keeps: bool = Field(description="It describes a success, and cures no failure.")

    @property
    def support(self) -> int:
        return len(self.traces)

    @classmethod
    def merging(cls, text: str, rules: Sequence["Rule"]) -> Self:
        clusters, traces = (
            [*dict.fromkeys(item for rule in rules for item in getattr(rule, name))] for name in ("clusters", "traces")
        )
        return cls(text=text, clusters=clusters, traces=traces, keeps=all(rule.keeps for rule in rules))


def rules_of(patches: Iterable[Patch]) -> list[Rule]:
    return consolidated(
        Rule(text=patch.rule, clusters=[patch.cluster], traces=patch.traces, keeps=patch.kind == "success")
        for patch in patches
        if not patch.refused
    )


def consolidated(rules: Iterable[Rule]) -> list[Rule]:
    """Each rule once, the best supported first. Support counts runs, and not how often a rule was said."""
    alike: list[list[Rule]] = []
    for same in grouped(rules, lambda rule: rule.text):
        if group := next((group for group in alike if same_rule(group[0].text, same[0].text)), None):
            group += same
        else:
            alike.append(same)
    return sorted((Rule.merging(group[0].text, group) for group in alike), key=lambda r: (r.keeps, -r.support))


class Candidate(BaseModel):
    """A body, as a recipe: a frame, less some of its passages, with rules added."""

    model_config = ConfigDict(frozen=True)

    origin: Origin
    frame: str
    cut: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()

    @property
    def body(self) -> str:
        edits = [Edit(op="add_rule", text=rule) for rule in self.rules]
        kept = without(f"{self.frame}\n", self.cut).strip()
        return apply_edits(f"{kept}\n" if kept else "", edits).strip()

    @property
    def id(self) -> str:
        return derive_id(self.body, length=8)

    def changed(self, origin: Origin, *, add: Sequence[str] = (), cut: Sequence[str] = ()) -> "Candidate":
        """A cut that names an added rule takes that out."""
        rules = [rule for rule in dict.fromkeys([*self.rules, *add]) if rule not in cut]
        gone = [*self.cut, *(text for text in cut if text not in self.rules)]
        return Candidate(origin=origin, frame=self.frame, cut=tuple(dict.fromkeys(gone)), rules=tuple(rules))

    def restoring(self, texts: Sequence[str]) -> "Candidate":
        """With these passages back: where they stood, or after a rewrite among the rules."""
        uncut = self.model_copy(update={"cut": tuple(text for text in self.cut if text not in texts)})
        lost = missing(texts, uncut.body)
        blocks = [text for text in lost if text.startswith(("```", "~~~", "|"))]
        uncut = uncut.model_copy(update={"frame": "\n\n".join([uncut.frame, *blocks])})
        return uncut.changed("restored", add=[one_line(text) for text in lost if text not in blocks])

    def within(self, room: int) -> "Candidate":
        """The least supported of its rules go, until it fits. It may still be too long."""
        fitting = self
        while len(fitting.body) > room and len(fitting.rules) > 1:
            fitting = fitting.changed(self.origin, cut=fitting.rules[-1:])
        return fitting


def instructions(candidate: Candidate) -> list[str]:
    """The passages that tell the agent how to behave, as against those that state facts."""
    return [p.text for p in passages(candidate.frame) if p.text not in candidate.cut and _INSTRUCTS.search(p.text)]


def suspects(candidate: Candidate, failing: Sequence[str], working: Sequence[str]) -> list[str]:
    """The passages and rules that may be doing harm, those first whose words the failing runs repeat.

    Asked which rule is at fault, a small model names the first. So none is asked, and each deletion is run.
    """
    bad, good = ([words(text) for text in texts[:200]] for texts in (failing, working))

    def echo(passage: str) -> float:
        own = words(passage)
        shares = [sum(len(own & each) for each in runs) / len(runs) if runs else 0 for runs in (bad, good)]
        return (shares[0] - shares[1] / 2) / (len(own) + 3)

    kept = [p.text for p in passages(candidate.frame) if p.text not in candidate.cut]
    told = {*instructions(candidate), *candidate.rules}
    return sorted(dict.fromkeys([*kept, *candidate.rules]), key=lambda text: (text not in told, -echo(text)))


def wordings(rules: Sequence[Rule]) -> list[list[str]]:
    """Sets of rules in which each cluster has one: every cluster's first wording, then its second, and so on."""
    choices = grouped(rules, lambda rule: rule.clusters[0])
    return [[each[min(n, len(each) - 1)].text for each in choices] for n in range(max(map(len, choices), default=0))]


class Hearing(BaseModel):
    """What came of trying edits by themselves."""

    doubted: list[str] = Field(description="The passages that may be doing harm, the likeliest first.")
    held: bool = Field(default=False, description="Whether any edit was tried.")
    helpful: list[str] = Field(default=[], description="Rules that mended a case.")
    harmful: list[str] = Field(default=[], description="Passages whose removal did.")
    needed: list[str] = Field(default=[], description="Of both, those that mended what no other did.")
    mended: list[str] = Field(default=[], description="The keys of the cases that these mended.")


def variations(parent: Candidate, rules: Sequence[Rule], hearing: Hearing) -> Iterator[Candidate]:
    """Candidates that differ in kind, the likeliest first. The caller takes as many as it can afford."""
    cures = wordings([rule for rule in rules if not rule.keeps])
    keeps = next(iter(wordings([rule for rule in rules if rule.keeps])), [])
    first, everything, doubted = cures[0] if cures else [], instructions(parent), hearing.doubted
    if hearing.helpful or hearing.harmful:
        added, cuts = hearing.helpful, hearing.harmful
        sure, gone = ([text for text in texts if text in hearing.needed] for texts in (added, cuts))
        edits = [(sure, gone), (added, cuts[:1]), (sure or added, []), ([], cuts[:1]), ([*sure, *keeps], gone)]
        edits += [(added, cuts), *(([rule], []) for rule in added)]
    else:  # what helps may do so only together with something else
        edits = [(first or keeps, []), (first, doubted[:1]), (first, everything), ([], everything)]
        edits += [(other, []) for other in cures[1:]] + [([], [text]) for text in doubted if not hearing.held]
    for add, cut in edits:
        if add or cut:
            yield parent.changed(
                "rules and deletion" if add and cut else "rules" if add else "deletion", add=add, cut=cut
            )


def successor(parent: Skill, body: str, parent_id: str | None) -> Skill:
    """The skill with another body, its version raised and its parent recorded."""
    metadata, old = dict(parent.metadata), str(parent.metadata.get("version", "0" if parent_id is None else "1"))
    last = re.search(r"\d{1,18}(?=\D*$)", old)
    metadata["version"] = f"{old[: last.start()]}{int(last[0]) + 1}{old[last.end() :]}" if last else f"{old}.1"
    metadata |= {"evolved_from": old, "parent": parent_id} if parent_id else {}
    text = front_matter.write(
        dict.fromkeys(("name", "description")) | parent.fields | {"name": parent.name, "metadata": metadata}, body
    )
    return Skill(parent.name, parent.description, text, parent.files)
