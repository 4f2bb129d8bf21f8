"""Keep learning cheap where the same work comes again and again. It applies in the background, by default."""

from skillgrove.adapters.run_context import run_context
from skillgrove.domain.ids import derive_id
from skillgrove.domain.routine import Kind, app_of, followed, is_due, kind_of, summary
from skillgrove.domain.signals import Recovery, Signals
from skillgrove.domain.trial import Arm
from skillgrove.nodes.services import Services


def wants_review(services: Services, run: Signals) -> bool:
    """Whether a job is queued. A policy of the user's own could be slow, so the job asks it, and no request does."""
    return services.given_policy is not None or (services.policy(run) and not is_routine(services, run))


def is_routine(services: Services, run: Signals) -> bool:
    """A skill that a trial kept from the run is known all the same."""
    ids = [*run.trace.served, *(Arm.read(text.partition("@")[0]).revision_id for text in run.trace.arms)]
    return followed(run, services.store.revisions.all_servable(ids), services.settings.min_score)


def run_is_due(services: Services, run: Signals) -> bool:
    kind = kind_of(run, services.settings.min_score)
    return not is_routine(services, run) and _taken(services, run, kind)


def error_is_due(services: Services, run: Signals, recovery: Recovery) -> bool:
    """An error that has taught nobody anything is asked about ever more seldom, whoever meets it."""
    scope = run.scope if services.store.ledger.any_live(recovery.key) else app_of(run.scope)
    return _taken(services, run, Kind(derive_id(scope.key, recovery.key)))


def _taken(services: Services, run: Signals, kind: Kind) -> bool:
    return services.store.kinds.note(run.trace.id, kind, is_due, by=str(run_context().thread_id))


def passed_over(services: Services, run: Signals) -> list[str]:
    """The like runs that are reviewed with this one."""
    return summary(services.store.kinds.passed_over(run.trace.id, kind_of(run, services.settings.min_score)))
