"""Each skill's dossier, read from the store."""

from collections import defaultdict
from collections.abc import Iterator

from skillgrove.domain.lesson import Lesson
from skillgrove.domain.payback import Stats
from skillgrove.domain.revision import Revision
from skillgrove.domain.scope import Scope
from skillgrove.domain.views.dossier import SHOWN_REVISIONS, Dossier
from skillgrove.store.revisions import Head
from skillgrove.store.store import Store


def outlines(store: Store, stats: Stats, only: Head | None = None) -> Iterator[Dossier]:
    """Without their texts, in a few queries however many there are. The most used first, then the latest changed."""
    paybacks = {(each.scope.key, each.name): each for each in stats.skills}
    histories: dict[tuple[str, str], list[Revision]] = defaultdict(list)
    for revision in store.revisions.outlines(only and only.id):
        histories[revision.scope.key, revision.name].append(revision)
    taught: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in (
        store.ledger.of_skill(Scope.from_key(only.scope), only.name) if only else store.ledger.tried_anywhere()
    ):
        for revision_id in lesson.revisions:
            taught[revision_id].append(lesson)
    uses = {key: payback.uses for key, payback in paybacks.items()}
    heads = [only] if only else store.revisions.heads()
    for head in sorted(heads, key=lambda head: (-uses.get((head.scope, head.name), 0), -head.changed_at, head.name)):
        history = histories[head.scope, head.name]
        yield Dossier(
            name=head.name,
            scope=Scope.from_key(head.scope),
            description=head.description,
            active=bool(head.active_id),
            history=history,
            lessons=[*{lesson.id: lesson for revision in history for lesson in taught.get(revision.id, ())}.values()],
            payback=paybacks.get((head.scope, head.name)),
        )


def with_texts(store: Store, outline: Dossier) -> Dossier:
    """The first revision has no diff while it is the active one, since that would repeat its text."""
    read, active = store.revisions, store.revisions.current(outline.scope, outline.name)
    latest = filter(None, (read.find(revision.id) for revision in outline.history[-SHOWN_REVISIONS:]))
    whole = {revision.id: revision for revision in latest}
    diffs = {i: read.changes(each) for i, each in whole.items() if each.parent_id or each.status != "active"}
    history = [whole.get(revision.id, revision) for revision in outline.history]
    return outline.model_copy(update={"body": active.skill.body if active else "", "diffs": diffs, "history": history})
