"""The tables, in SQL that SQLite and Postgres share. A change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()

# One row. `version` grows with each change to what is served: it is all that a request has to read.
library = Table(
    "library",
    metadata,
    Column("id", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column(
        "epoch", Integer, nullable=False, doc="It grows when data is erased, and all that is derived is then made anew."
    ),
    Column("retention_days", Double, doc="As it was last set, so that a process that sets none deletes nothing early."),
    Column("curated_at", Double, nullable=False),
    Column("curated_version", Integer, nullable=False, doc="Skills up to this version have been checked for twins."),
)

skills = Table(
    "skills",
    metadata,
    Column("id", Text, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("active_id", Text),
    Column("last_id", Text, doc="The active revision, or the one that was until the skill was retired."),
    Column("description", Text, nullable=False),
    Column("by_person", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("origin", Text, index=True, doc="The folder that a person's skill was read from."),
    Column("stamp", Text, doc="For a skill of a `sources` folder: its files' sizes and times when last read."),
    Column("version", Integer, nullable=False, index=True),
    Column("changed_at", Double, nullable=False, doc="When the active pointer last moved."),
    Column("used_at", Double),
    Column("compared", Boolean, nullable=False, doc="The runs from before its first use have been looked through."),
    Column("flags", JSON, nullable=False, doc="What the curator found amiss when it last looked."),
    Index("ix_skills_scope_name", "scope", "name", unique=True),
)

revisions = Table(
    "revisions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("skill_id", Text, ForeignKey("skills.id"), nullable=False, index=True),
    Column("parent_id", Text),
    Column("number", Integer),
    Column("action", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("withdrawn", Boolean, nullable=False),
    Column("provisional", Boolean, nullable=False),
    Column("score", Double),
    Column("digest", Text, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("decided_at", Double),
    Column("decided_by", Text),
    Column("note", Text, nullable=False),
    Column("findings", JSON, nullable=False),
    Column("edits", JSON, nullable=False),
    Column("description", Text, nullable=False),
    Column("text", Text, nullable=False),
)

blobs = Table("blobs", metadata, Column("digest", Text, primary_key=True), Column("data", LargeBinary, nullable=False))

files = Table(
    "files",
    metadata,
    Column("revision_id", Text, ForeignKey("revisions.id", ondelete="CASCADE"), primary_key=True),
    Column("path", Text, primary_key=True),
    Column("digest", Text, ForeignKey("blobs.digest"), nullable=False, index=True),
    Column("executable", Boolean, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("gate", Text, nullable=False),
    Column("skill_id", Text, nullable=False, index=True),
    Column("revision_id", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("detail", Text, doc="JSON. `forget` may erase it; its digest keeps the chain whole."),
    Column("detail_digest", Text, nullable=False),
    Column("chain", Text, nullable=False),
    Index("ix_audit_action_gate", "action", "gate"),
)

traces = Table(
    "traces",
    metadata,
    Column("id", Text, primary_key=True),
    Column("scope", Text, nullable=False, index=True),
    Column("thread_id", Text, index=True),
    Column("created_at", Double, nullable=False, index=True),
    Column("score", Double),
    Column("served", Text, nullable=False, doc="The ids of the revisions in its prompt, with commas between."),
    Column("arms", Text, nullable=False, doc="Its thread's places in trials, with commas between."),
    Column("toolset", Text, nullable=False, doc="Empty, unless the middleware recorded the run."),
    Column("tokens", Integer),
    Column("uncounted", Boolean, nullable=False, index=True, doc="`uses` has yet to take it in."),
    Column("note", Text, nullable=False),
    Column("run", Text, nullable=False, doc="The rest of the Trace, as JSON."),
)

toolsets = Table(
    "toolsets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("first_seen", Double, nullable=False),
    Column("last_seen", Double, nullable=False),
    Column("tools", JSON, nullable=False),
)

kinds = Table(
    "kinds",
    metadata,
    Column("trace_id", Text, ForeignKey("traces.id", ondelete="CASCADE"), primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("place", Integer, nullable=False),
    Column("taken", Boolean, nullable=False),
    Column("by", Text, nullable=False),
    Column("at", Double, nullable=False, index=True),
    Column("marks", Text, nullable=False),
    Column("outline", Text, nullable=False),
    Index("ix_kinds_kind_place", "kind", "place"),
    Index("ix_kinds_kind_taken", "kind", "taken", "place"),
)

trials = Table(
    "trials",
    metadata,
    Column("revision_id", Text, ForeignKey("revisions.id", ondelete="CASCADE"), primary_key=True),
    Column("control_id", Text),
    Column("share", Double, nullable=False),
    Column("most_runs", Integer, nullable=False),
    Column("candidate", Boolean, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("evidence", Text, nullable=False),
)

# Figures alone, which outlive their traces.
uses = Table(
    "uses",
    metadata,
    Column("trace_id", Text, primary_key=True),
    Column("skill_id", Text, ForeignKey("skills.id", ondelete="CASCADE"), primary_key=True),
    Column("scope", Text, nullable=False),
    Column("at", Double, nullable=False, index=True),
    Column("revision_id", Text, doc="Null where the run went without the skill."),
    Column("share", Double, nullable=False, doc="One over the number of skills that the run had."),
    Column("trial_id", Text, index=True, doc="The revision on trial."),
    Column("treated", Boolean, nullable=False),
    Column("thread", Text, nullable=False),
    Column("score", Double),
    Column("tokens", Integer),
    Index("ix_uses_skill_at", "skill_id", "at"),
    Index("ix_uses_revision_at", "revision_id", "at"),
)

lessons = Table(
    "lessons",
    metadata,
    Column("id", Text, primary_key=True),
    Column("scope", Text, nullable=False, index=True),
    Column("key", Text, nullable=False, index=True),
    Column("basis", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("text", Text, nullable=False),
)

# Outlives its trace, so that `forget` still works once retention has removed the trace.
evidence = Table(
    "evidence",
    metadata,
    Column("lesson_id", Text, ForeignKey("lessons.id", ondelete="CASCADE"), primary_key=True),
    Column("trace_id", Text, primary_key=True, index=True),
    Column("scope", Text, nullable=False, index=True),
)

attempts = Table(
    "attempts",
    metadata,
    Column("lesson_id", Text, ForeignKey("lessons.id", ondelete="CASCADE"), primary_key=True),
    Column("revision_id", Text, primary_key=True, index=True),
)

# Which checkpoint threads hold what, so that they can be resumed and forgotten.
threads = Table(
    "threads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("subject_id", Text, primary_key=True, index=True, doc="A trace's or a revision's id."),
)

spend = Table(
    "spend",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("role", Text, nullable=False),
    Column("subject_id", Text, nullable=False, index=True, doc="A trace's or a run's id."),
    Column("skill_id", Text, doc="The skill that it went into, if any."),
    Column("calls", Integer, nullable=False),
    Column("daily", Boolean, nullable=False, doc="It counts towards the daily cap, and has no budget of its own."),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("reply", Text, doc="Kept until its job ends, so that a replayed node does not pay again."),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("thread_id", Text, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("outcome", Text),
    Column("report", Text, doc="JSON."),
)

# What a run has worked out, so that a resumed one repeats none of it.
results = Table(
    "results",
    metadata,
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False, doc="JSON."),
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, index=True),
    Column("scope", Text, nullable=False),
    Column("digest", Text, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("needs", JSON, nullable=False, doc="The ids of the tasks that it depends on."),
    Column("answer", Text, doc="A person's, until the task has taken it up."),
    Column("order", JSON, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject_id", Text, nullable=False, index=True),
    Column("status", Text, nullable=False),
    Column("priority", Integer, nullable=False, doc="The lowest goes first."),
    Column("attempts", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("due_at", Double, nullable=False, doc="When it may be claimed: after its backoff, or its lease."),
    Column("lease", Text),
    Column("error", Text),
    Column("hand_at", Double, nullable=False, doc="When Temporal is next offered it. 0 until it has been taken."),
    Index("ix_jobs_next", "status", "kind", "priority", "created_at"),
    Index("ix_jobs_outbox", "status", "hand_at"),
)
