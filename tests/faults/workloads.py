"""What the fault tests run in other processes, and how they judge what is left."""

import itertools
import os
import re
import signal
import sys
import threading
from collections import Counter
from pathlib import Path

from sqlalchemy import select

from skillgrove import Grove
from skillgrove.store.tables import metadata
from skillgrove.testing import ScriptedModel, lesson
from tests.build_kit import as_told, crew, files_in
from tests.evolve_kit import SIGN, add_skill, evolve, learner, notes
from tests.kit import CURE, busy, config, make_agent, say, skill_text

TOPICS = {"tea": "Brew green tea.", "maps": "Fold paper maps.", "taxes": "File a tax return."}


class Learn:
    def model(self):
        def reply(messages):
            topic = re.search(r"Sort out (\w+)", messages[-1].text)[1]
            return lesson(f"Read the {topic} from fetch_{topic} first.", name=topic, description=TOPICS[topic])

        return ScriptedModel(reply)

    def accept(self, grove, folder):
        for topic in TOPICS:
            run = busy(f"Sort out {topic}", f"fetch_{topic}")
            grove.middleware().around(ScriptedModel(run[-1])).invoke(run[:-1])

    def work(self, grove):
        grove.work(drain=True, progress=False)

    def check(self, grove, folder):
        assert [job.status for job in grove.jobs.list()] == ["done"] * len(TOPICS)
        return dict.fromkeys(TOPICS, 1)


class Build(Learn):
    def model(self):
        return crew(as_told)

    def accept(self, grove, folder):
        given = {"subtasks": ["Write a.txt", "Write b.txt"], "verify": ["cat a.txt b.txt"], "skill": "letters"}
        grove.tasks.add("Write the letters.", workspace=folder / "project", **given)

    def check(self, grove, folder):
        [task] = grove.tasks.list()
        assert task.status == "packaged", task.detail
        assert files_in(folder / "project") == {"a.txt": "hello\n", "b.txt": "hello\n"}
        return {"letters": 1}


class Evolve:
    def model(self):
        return learner()

    def accept(self, grove, folder):
        add_skill(grove, folder)

    def work(self, grove):
        evolve(grove, cases=notes(30))

    def check(self, grove, folder):
        assert SIGN in grove.skills.get("notes").body
        assert all(run.ended_at for run in grove.runs.list())
        return {"notes": 2}


class Publish:
    def model(self):
        return None

    def accept(self, grove, folder):
        pass

    def work(self, grove):
        for number in range(3):
            thread = config(thread_id=f"version-{number}")
            begun = grove.graphs.publish.get_state(thread).created_at
            given = None if begun else {"text": skill_text(body=f"- Steep for {number} minutes.")}
            grove.graphs.publish.invoke(given, thread, durability="sync")

    def check(self, grove, folder):
        assert "Steep for 2" in grove.skills.get("brew-tea").body
        return {"brew-tea": 3}


WORKLOADS = {"learn": Learn(), "evolve": Evolve(), "build": Build(), "publish": Publish()}


def work_until(name, settings, last_step, tally):
    """Does the work, and is killed as it enters or leaves a function of the store or of a node for the nth time."""
    steps = itertools.count(1)

    def watch(frame, event, _):
        file = frame.f_code.co_filename
        ours = event in ("call", "return") and ("skillgrove/store" in file or "skillgrove/nodes" in file)
        if ours and next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    with Grove(WORKLOADS[name].model(), **settings, workers=0) as grove:
        threading.setprofile(watch)
        sys.setprofile(watch)
        WORKLOADS[name].work(grove)
        sys.setprofile(None)
    Path(tally).write_text(str(next(steps)))


def assert_sound(grove, revisions):
    """Each skill has just so many revisions, and the store, the index and the folder agree."""
    grove.skills.refresh()
    skills, home = grove.skills.list(), grove.settings.home
    assert {skill.name: len(grove.skills.history(skill.name)) for skill in skills} == revisions
    assert Counter(entry.skill for entry in grove.skills.audit() if entry.action == "promote") == revisions
    assert {path.parent.name: path.read_text() for path in home.glob("skills/*/SKILL.md")} == {
        s.name: s.text for s in skills
    }
    assert all(skill in grove.skills.search(skill.description) for skill in skills)
    assert grove.skills.pending() == []
    assert grove._services.store.audit.first_broken() is None


def contents(grove, but=()):
    """Every row and every checkpoint."""
    store = grove._services.store
    with store.database.read() as sql:
        tables = {
            t.name: sorted(map(repr, sql.execute(select(t)))) for t in metadata.sorted_tables if t.name not in but
        }
    saved = store.checkpoints.list(None)
    return tables, {
        s.checkpoint["id"]: (s.checkpoint["channel_values"], sorted(map(repr, s.pending_writes))) for s in saved
    }


def freeze_in_a_review(settings, mark):
    def frozen(_):
        Path(mark).touch()
        os.kill(os.getpid(), signal.SIGSTOP)
        return lesson('Call track_parcel with "PX-<code>", says the sleeper.', name="sleepers parcels")

    with Grove(ScriptedModel(frozen), **settings, workers=0) as grove:
        grove.work(drain=True, progress=False)
        for thread in threading.enumerate():
            if thread.name == "skillgrove-activity":
                thread.join()


def review(settings):
    with Grove(ScriptedModel(CURE), **settings, workers=0) as grove:
        grove.work(drain=True, progress=False)


def add_rules(grove_or_settings, words):
    """Records runs, and adds a rule for each word to the one skill that all processes add to."""
    grove = grove_or_settings
    if isinstance(grove, dict):
        grove = Grove(invoice_reviewer(), **grove)
    with grove:
        for word in words:
            make_agent(grove, ScriptedModel("Done.")).invoke(say("Good morning"))
            assert grove.learn(busy(f"Sort out the {word} invoices")).status == "active"


def invoice_reviewer():
    def reply(messages):
        word = re.search(r"Sort out the (\w+) invoices", messages[-1].text)[1]
        return lesson(f"Read the {word} from fetch_invoice.", name="invoices", description="Use to sort out invoices.")

    return ScriptedModel(reply)


def serve_by_forking(settings, words):
    """A server that opens its library and keeps it busy, and then forks its workers."""
    grove, stop = Grove(invoice_reviewer(), **settings), threading.Event()
    agent = make_agent(grove, ScriptedModel("Done."))
    grove.learn(busy("Sort out the first invoices"))

    def keep_busy():
        while not stop.wait(0.002):
            agent.invoke(say("Good morning"))

    threading.Thread(target=keep_busy, daemon=True).start()
    children = []
    for own in words:
        if not (child := os.fork()):
            code = 1
            try:
                agent.invoke(say("Good morning"))
                assert "skillgrove-upkeep" in [thread.name for thread in threading.enumerate()]
                add_rules(grove, own)
                code = 0
            finally:
                sys.excepthook(*sys.exc_info()) if code else None
                os._exit(code)
        children.append(child)
    stop.set()
    grove.close()
    sys.exit(max(bool(os.waitpid(child, 0)[1]) for child in children))
