"""Each gate, with what it needs from the library. The graph, `skills.add` and approvals all pass through these."""

from skillgrove.domain import gates
from skillgrove.domain.revision import BY_A_PERSON, Finding, Proposal
from skillgrove.nodes.services import Services


def spec(proposal: Proposal, services: Services) -> list[Finding]:
    if proposal.action == "retire":
        return []
    found = gates.spec_gate(proposal, services.store.revisions.find(proposal.parent_id))
    return gates.observed(found, services.settings.shadow)


def safety(proposal: Proposal, services: Services, scanned: list[str] | None = None) -> list[Finding]:
    """The scan, the user's own gates, and the holds. Shadow mode relaxes none of them."""
    parent = services.store.revisions.find(proposal.parent_id)
    found = [] if proposal.action == "retire" else gates.safety_gate(proposal, parent, scanned)
    head = services.store.revisions.head(proposal.scope, proposal.name)
    if head and head.pinned:
        found.append(gates.hold("the skill is pinned"))
    elif (
        head and head.by_person and head.active_id and proposal.source not in (*BY_A_PERSON, "evolve")
    ):  # asked for by name
        found.append(gates.hold("it changes a skill that a person wrote"))
    return found + gates.custom_gates(proposal, services.gates)


def effectiveness(proposal: Proposal, services: Services) -> list[Finding]:
    return gates.observed(gates.effectiveness_gate(proposal, services.settings.min_score), services.settings.shadow)


def human(proposal: Proposal, services: Services) -> list[Finding]:
    read = services.store.revisions
    vouched = read.vouched(read.find(proposal.parent_id)) if services.approval == "create" else None
    return gates.observed(gates.human_gate(proposal, vouched, services.approval), services.settings.shadow)
