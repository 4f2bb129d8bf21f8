"""Import, the safety gate, search and injection, on published skills: `python -m benchmarks.retrieval DATA`.

DATA holds skills/skills.jsonl.gz (key, text), and retrieval/queries.jsonl and negatives.jsonl
(query, and the keys that are `relevant` or `not_relevant`).
"""

import argparse
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from langchain_core.messages import AIMessage
from skills_ref import validate

from benchmarks.corpus import read_rows
from skillgrove import Grove
from skillgrove.testing import ScriptedModel

SMALL_TALK = [
    *("Morning! Hope you slept well", "Cheers, much appreciated", "Did you have a nice holiday?", "Make me laugh"),
    *("I can't wait for Friday", "Who made you?", "Talk to you later", "Perfect, carry on", "Do you ever get bored?"),
    *("It's freezing outside", "Not a problem", "What did you mean by that?", "Merry Christmas!", "How old are you?"),
    *("My cat is asleep on my desk", "Oops, ignore that", "Read any good books lately?", "Wow, impressive"),
    *("Let me think about it", "Coffee or tea?"),
]


def share(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%}"


def take_in(grove: Grove, data: Path, root: Path) -> dict[str, str]:
    """Returns each skill's name by its key. Held skills are approved, so that the whole set is searched."""
    keys = {}
    for row in read_rows(data / "skills/skills.jsonl.gz"):
        path = root / "in" / row["key"].replace(":", "/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(row["text"].encode())
        keys[path] = row["key"]
    added = grove.skills.add(root / "in")
    print(f"{len(keys)} files: {dict(Counter(result.status for result in added))}")
    print(f"stopped by the safety gate: {share([result.status == 'held' for result in added])}")
    for waiting in grove.skills.pending():
        grove.skills.approve(waiting.id)
    exported = grove.skills.export(root / "out")
    valid = [r for r in added if r.name == r.path.parent.name and not validate(r.path.parent)]
    same = sum((root / "out" / r.name / "SKILL.md").read_bytes() == r.path.read_bytes() for r in valid)
    print(f"exported: {sum(not validate(folder) for folder in exported)} of {len(exported)} pass skills-ref")
    print(f"byte-identical: {same} of the {len(valid)} that were valid and kept their name")
    return {keys[result.path]: result.name for result in added}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as root, Grove(home=Path(root, "home"), workers=0) as grove:
        names = take_in(grove, data, Path(root))
        model = grove.middleware(learn=False).around(ScriptedModel(AIMessage("")))

        def injected(text: str) -> list[str]:
            return [skill.name for skill in grove.served([model.invoke(text)])]

        queries = read_rows(data / "retrieval/queries.jsonl")
        halves = [[q for q in queries if zlib.crc32(q["relevant"][0].encode()) % 2 == half] for half in (0, 1)]
        for label, rows in (("all", queries), ("tuning half", halves[0]), ("other half", halves[1])):
            right = [names[row["relevant"][0]] for row in rows]
            found = [[skill.name for skill in grove.skills.search(row["query"])] for row in rows]
            shown = [injected(row["query"]) for row in rows]
            print(
                f"{label} ({len(rows)}): hit@1 {share([f[:1] == [r] for r, f in zip(right, found, strict=True)])}, "
                f"hit@5 {share([r in f for r, f in zip(right, found, strict=True)])}, "
                f"injected rightly {share([r in s for r, s in zip(right, shown, strict=True)])}, "
                f"wrongly {share([bool(set(s) - {r}) for r, s in zip(right, shown, strict=True)])}"
            )
        negatives = [
            (names[row["not_relevant"][0]], row["query"]) for row in read_rows(data / "retrieval/negatives.jsonl")
        ]
        for label, named in (("names the forbidden skill", True), ("does not name it", False)):
            hits = [name in injected(query) for name, query in negatives if (name in query.lower()) == named]
            print(f"negative query that {label} ({len(hits)}): injected {share(hits)}")
        print(
            f"small talk ({len(SMALL_TALK)}): something injected {share([bool(injected(text)) for text in SMALL_TALK])}"
        )


if __name__ == "__main__":
    main()
