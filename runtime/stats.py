"""Each skill's payback, read from the store."""

from skillgrove.domain.payback import Groups, Payback, Stats, compared, in_all
from skillgrove.domain.scope import Scope
from skillgrove.nodes.curate.weigh import take_stock
from skillgrove.nodes.services import Services


def read_stats(services: Services, scope: Scope, only: str | None) -> Stats:
    """`only` is a skill's id. The shared scope sees every scope's skills, and any other its own."""
    take_stock(services)
    store = services.store
    groups, learning, trials = (
        store.uses.groups([only] if only else None),
        store.spend.learning(),
        store.trials.latest(),
    )
    heads = [h for h in store.revisions.heads() if (h.id == only if only else scope.key in ("", h.scope))]
    skills = [
        Payback.model_validate(
            compared(groups.get(head.id, Groups()))
            | {"name": head.name, "scope": Scope.from_key(head.scope), "active": bool(head.active_id)}
            | {"tokens_learning": learning.get(head.id, 0), "trial": trials.get(head.id), "flags": head.flags}
        )
        for head in heads
        if only or head.id in groups or head.id in learning or head.flags
    ]
    skills.sort(key=lambda each: (-each.uses, each.name))
    spent = sum(each.tokens_learning for each in skills) if only or scope.key else sum(learning.values())
    unused = sum(bool(head.active_id) for head in heads) - sum(each.active for each in skills)
    return Stats(skills=skills, unused=unused, total=in_all(skills, scope, spent))
