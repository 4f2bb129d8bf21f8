"""Proposals, decisions, rollbacks and restarts, in any order."""

import os
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from skillgrove import ConflictError, Grove, NotFoundError
from skillgrove.domain.safety import scan
from skillgrove.testing import ScriptedModel, lesson
from tests.kit import busy, publish, skill_text

NAMES = ["alpha", "beta"]
name = st.sampled_from(NAMES)
index = st.integers(0, 30)
CHANGES = {"promote", "rollback", "retire", "restore", "hold", "erase"}


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.numbers, self.reply, self.traces = tempfile.TemporaryDirectory(), count(), None, []
        self.home, self.grove, self.active, self.logged = Path(self.folder.name), None, {}, 0
        if url := os.environ.get("SKILLGROVE_DATABASE"):  # each example needs an empty library
            import psycopg

            with psycopg.connect(url) as database:
                database.execute("DROP SCHEMA IF EXISTS skillgrove CASCADE")
        self.restart("auto")

    def teardown(self):
        self.grove.close()
        self.folder.cleanup()

    def text(self, unsafe):
        return f"Pass the flag w{next(self.numbers)}x to the tool." + " Run rm -rf /" * unsafe

    @rule(approval=st.sampled_from(["auto", "create", "always"]), shadow=st.booleans())
    def restart(self, approval, shadow=False):
        if self.grove:
            self.grove.close()
        self.grove = Grove(
            ScriptedModel(lambda _: self.reply), home=self.home, approval=approval, shadow=shadow, workers=0
        )

    @rule(name=name, unsafe=st.booleans())
    def propose(self, name, unsafe):
        publish(self.grove, skill_text(name, f"About {name}.", f"- {self.text(unsafe)}"), f"t{next(self.numbers)}")

    @rule(name=name, unsafe=st.sampled_from([False, False, True]), outcome=st.sampled_from([None, 0, 1]))
    def learn(self, name, unsafe, outcome):
        self.reply = lesson(self.text(unsafe), name=name, description=f"About {name}.")
        self.traces.append(self.grove.learn(busy("Go", name), outcome).trace_id)

    @precondition(lambda self: self.revisions())
    @rule(which=index, how=st.sampled_from(["approve", "approve", "edit", "unsafe edit", "reject"]))
    def decide(self, which, how):
        pool = self.grove.skills.pending() * 3 + self.revisions()
        revision = pool[which % len(pool)]
        text = skill_text(revision.name, "Edited.", self.text("unsafe" in how)) if "edit" in how else None
        with suppress(ConflictError):
            self.grove.skills.reject(revision.id) if how == "reject" else self.grove.skills.approve(
                revision.id, text=text
            )

    @rule(name=name, verb=st.sampled_from(["rollback", "rollback", "retire", "restore", "pin", "unpin"]))
    def change(self, name, verb):
        with suppress(ConflictError, NotFoundError):
            getattr(self.grove.skills, verb)(name)

    @precondition(lambda self: self.revisions())
    @rule(which=index)
    def roll_back_to(self, which):
        revision = (pool := self.revisions())[which % len(pool)]
        with suppress(ConflictError):
            self.grove.skills.rollback(revision.name, revision.id)

    @precondition(lambda self: self.traces)
    @rule(which=index, forget=st.booleans())
    def regret(self, which, forget):
        trace = self.traces.pop(which % len(self.traces))
        self.grove.forget(trace) if forget else self.grove.feedback(trace, score=0)

    def revisions(self):
        found = []
        for each in dict.fromkeys(entry.skill for entry in self.grove.skills.audit() if entry.skill):
            with suppress(NotFoundError):
                found += self.grove.skills.history(each)
        return found

    @invariant()
    def the_library_is_sound(self):
        skills = self.grove.skills.list()
        active = {skill.name: skill.revision_id for skill in skills}
        assert sorted((r.name, r.id) for r in self.revisions() if r.status == "active") == sorted(active.items())
        assert [problem for skill in skills for problem in scan(skill)] == []

        audit = self.grove.skills.audit()
        assert active == self.active or CHANGES & {entry.action for entry in audit[self.logged :]}
        assert set(active.values()) <= {entry.revision_id for entry in audit if entry.action == "promote"}
        self.active, self.logged = active, len(audit)

        assert {s.name: s.revision_id for s in self.grove.skills.search("name description", k=99)} == active
        written = {path.parent.name: path.read_text() for path in self.home.glob("skills/*/SKILL.md")}
        assert written == {skill.name: skill.portable_text for skill in skills}


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=12, stateful_step_count=25)
