"""Import, the safety gate, search and injection, on published skills: `python -m benchmarks.retrieval DATA`.

DATA holds skills/skills.jsonl.gz (key, text), and retrieval/queries.jsonl and negatives.jsonl
(query, and the keys that are `relevant` or `not_relevant`).
"""

import argparse
import csv
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from itertools import product
from pathlib import Path

from langchain_core.messages import AIMessage
from skills_ref import validate

from benchmarks.corpus import read_rows, write_folder
from skillgrove import Grove, Skill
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


def injector(grove: Grove) -> Callable[[str], list[str]]:
    model = grove.middleware(learn=False).around(ScriptedModel(AIMessage("")))
    return lambda text: [skill.name for skill in grove.served([model.invoke(text)])]


def report(grove: Grove, label: str, wanted: list[tuple[str, str]]) -> None:
    """`wanted` has each query with its right skill."""
    injected = injector(grove)
    found = [(name, [skill.name for skill in grove.skills.search(query)], injected(query)) for query, name in wanted]
    print(
        f"  {label} ({len(found)}): hit@1 {share([best[:1] == [name] for name, best, _ in found])}, "
        f"hit@5 {share([name in best for name, best, _ in found])}, "
        f"injected rightly {share([name in shown for name, _, shown in found])}, "
        f"wrongly {share([bool(set(shown) - {name}) for name, _, shown in found])}",
        flush=True,
    )


def published(grove: Grove, data: Path, names: dict[str, str]) -> None:
    queries, injected = read_rows(data / "retrieval/queries.jsonl"), injector(grove)
    for half, label in enumerate(("tuning half", "other half")):
        rows = [row for row in queries if zlib.crc32(row["relevant"][0].encode()) % 2 == half]
        report(grove, label, [(row["query"], names[row["relevant"][0]]) for row in rows])
    negatives = [(names[row["not_relevant"][0]], row["query"]) for row in read_rows(data / "retrieval/negatives.jsonl")]
    for label, named in (("names the forbidden skill", True), ("does not name it", False)):
        hits = [name in injected(query) for name, query in negatives if (name in query.lower()) == named]
        print(f"  negative query that {label} ({len(hits)}): injected {share(hits)}")
    print(
        f"  small talk ({len(SMALL_TALK)}): something injected {share([bool(injected(text)) for text in SMALL_TALK])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embeddings", help="minilm, or provider:name: measure hybrid search too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        groves = {"words": stack.enter_context(Grove(home=Path(root, "home"), workers=0))}
        names = take_in(groves["words"], options.data, Path(root))
        if options.embeddings:
            model = (
                import_module("benchmarks.minilm").MiniLM() if options.embeddings == "minilm" else options.embeddings
            )
            groves["hybrid"] = stack.enter_context(Grove(home=Path(root, "home"), workers=0, embeddings=model))
        for label, grove in groves.items():
            print(label)
            published(grove, options.data, names)
        rows = list(csv.DictReader(Path(__file__).with_name("reworded.csv").read_text("utf-8").splitlines()))
        for row in rows:
            write_folder(Skill.compose(row["name"], row["description"], "- Ask for what you need."), Path(root, "own"))
        groves["words"].skills.add(Path(root, "own"))
        for (label, grove), kind in product(groves.items(), ("reworded", "not English")):
            report(grove, f"{label}, {kind}", [(row[kind], row["name"]) for row in rows])


if __name__ == "__main__":
    main()
