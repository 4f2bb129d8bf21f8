"""Managing 10,000 skills with 100,000 revisions: `python -m benchmarks.library`."""

import argparse
import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks import corpus
from skillgrove import Grove, Proposal, Settings
from skillgrove.adapters.skill_files import read_skill
from skillgrove.domain.gates import hold
from skillgrove.store.store import Store

WAITING, REPEATS = 100, 20


def fill(home: Path, skills: int, each: int, *, derived: bool = True) -> None:
    """Straight into the store, since the gates would take minutes and change nothing that is measured."""
    store = Store(Settings(home=home), read_skill)
    for number, skill in enumerate(itertools.islice(corpus.generated(), skills)):
        parent = None
        with store.database.write():
            for version in range(each + (number < WAITING)):
                proposal = Proposal(
                    id=f"{number:08x}{version:08x}",
                    name=f"skill-{number}",
                    description=skill.description,
                    text=f"{skill.text}- Rule {version}.\n",
                    action="update" if parent else "create",
                    parent_id=parent,
                    findings=[hold("for the benchmark")] if version == each else [],
                )
                parent = store.lifecycle.admit(proposal, actor="benchmark").id
    if derived:
        store.derive()
    store.close()


def report(label: str, call: Callable[[int], object]) -> None:
    times = []
    for repeat in range(REPEATS):
        began = time.perf_counter()
        call(repeat)
        times.append((time.perf_counter() - began) * 1000)
    print(f"{label}: median {median(times):.1f} ms, slowest {max(times):.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=10_000)
    count = parser.parse_args().skills
    with tempfile.TemporaryDirectory() as home:
        fill(Path(home), count, each=10)
        with Grove(home=home, workers=0) as grove:
            skills, waiting = grove.skills, grove.skills.pending()
            report(f"list {count} skills", lambda _: skills.list())
            report(f"list {len(waiting)} pending", lambda _: skills.pending())
            report("history", lambda n: skills.history(f"skill-{n}"))
            report("approve", lambda n: skills.approve(waiting[n].id))
            report("roll back", lambda n: skills.rollback(f"skill-{count - 1 - n}"))
            report("search", lambda n: skills.search(waiting[n].description))
            report("metrics", lambda _: grove.metrics())


if __name__ == "__main__":
    main()
