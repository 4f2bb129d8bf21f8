"""Write the fixture of today's format: `python -m tests.store.write_format`. Run it once for each new format."""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from skillgrove import Grove
from skillgrove.store.database import FORMAT
from skillgrove.testing import ScriptedModel
from tests.build_kit import as_told, crew
from tests.curate_kit import learned, live, teach_recipe
from tests.evolve_kit import add_skill, evolve, learner, notes
from tests.kit import CURE, make_agent, publish, recovered, say, skill_text

FORMATS = Path(__file__).with_name("formats")
FILES = ("skillgrove", "checkpoints")


def as_users_see_it(grove):
    skills = grove.skills.list(everyone=True)
    own = {skill.name: grove.skills.scoped(**skill.scope.model_dump()) for skill in skills}
    return {
        "skills": [[s.name, str(s.scope), s.text, {path: f.digest for path, f in s.files.items()}] for s in skills],
        "history": [[r.id, r.number, r.status, r.source, r.text] for s in skills for r in own[s.name].history(s.name)],
        "pending": [[r.id, r.reasons] for r in grove.skills.pending()],
        "audit": [[entry.action, entry.actor, entry.reason] for entry in grove.skills.audit()],
        "lessons": [[x.text, x.state, sorted(x.traces)] for x in own["track-parcels"].lessons()],
        "traces": [[t.id, t.score, [message.text for message in t.messages]] for t in grove.traces.list()],
        "jobs": [[job.id, job.status] for job in grove.jobs.list()],
        "tasks": [[task.goal, task.status] for task in grove.tasks.list()],
        "runs": [[run.kind, run.outcome, grove.runs.report(run.id).usage.tokens] for run in grove.runs.list()],
        "stats": [[s.name, s.uses, s.tokens_learning, s.trial and s.trial.state] for s in grove.skills.stats().skills],
    }


def main(root):
    def opened(model=None, **settings):
        return Grove(model, home=root / "home", workers=0, **settings)

    with opened(learner()) as grove:
        add_skill(grove, root, files={"logo.bin": bytes(range(16))})
        evolve(grove, cases=notes(30))
        grove.graphs.evolve.checkpointer.delete_thread(grove.runs.list()[0].thread_id)  # to keep the fixture small
    with opened(crew(as_told)) as grove:
        given = {"workspace": root / "project", "progress": False, "skill": "letters"}
        grove.build("Write a letter.", subtasks=["Write a.txt"], verify=["cat a.txt"], **given)
        grove.graphs.build.checkpointer.delete_thread(grove.runs.list()[0].thread_id)
    with opened(ScriptedModel(CURE), trial_share=0.01) as grove:
        grove.learn(recovered(), user_id="ana")
        teach_recipe(grove)
        learned(grove)
        live(grove, lambda _: 1, 3)
        grove.wait()
    with opened(approval="always") as grove:
        publish(grove, skill_text("fold-maps", "Fold a paper map.", "- Follow the creases."), "waiting")
    with opened() as grove:
        make_agent(grove).invoke(say("Track parcel 1"))
        seen = json.dumps(as_users_see_it(grove), indent=1)
        for thread_id in set(grove.graphs.publish.checkpointer.thread_ids()) - {"waiting"}:
            grove.graphs.publish.checkpointer.delete_thread(thread_id)

    (folder := FORMATS / FORMAT).mkdir()
    (folder / "seen.json").write_text(seen + "\n")
    for name in FILES:
        with closing(sqlite3.connect(root / f"home/{name}.db")) as database:
            (folder / f"{name}.sql").write_text(
                "\n".join(database.iterdump()).replace(str(root), "/srv/example") + "\n"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
