import threading
import time

import pytest
from langchain_core.exceptions import ModelAuthenticationError, ModelConnectionError

from skillgrove import ConflictError, ModelCallError, SettingsError
from skillgrove.testing import ScriptedModel, lesson
from tests.kit import CURE, KEY, busy, make_agent, names, recovered, say


class Stalled:
    """A reply that comes only when the test lets it."""

    def __init__(self, reply=CURE):
        self.asked, self.go, self.reply = threading.Event(), threading.Event(), reply

    def __call__(self, _):
        self.asked.set()
        self.go.wait(20)
        return self.reply


def track(grove):
    return make_agent(grove).invoke(say("Track parcel 1"))["messages"][-1].text


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        (ModelConnectionError(f"refused {KEY}"), "ModelConnectionError: refused [REDACTED]", 4),
        ("I like turtles", "I like turtles", 4),
        ('{"rule": "Call track_parcel with PX-", "name": "cut', "not a whole JSON object", 4),
        (ModelAuthenticationError("bad key"), "bad key", 1),
    ],
    ids=["down", "nonsense", "cut-off", "unauthorised"],
)
def test_a_bad_model_fails_no_run_and_its_job_shows_the_cause(open_grove, reply, cause, attempts):
    grove = open_grove(ScriptedModel(reply))
    assert track(grove) == "It is at the depot."
    assert grove.wait()
    [job] = grove.jobs.list("failed")
    assert (cause in job.error, job.attempts, grove.metrics().failed_jobs, grove.skills.list()) == (
        True,
        attempts,
        1,
        [],
    )
    grove.close()
    mended = open_grove(ScriptedModel(CURE))
    mended.jobs.retry(job.id)
    assert mended.wait()
    assert names(mended.skills.list()) == ["track-parcels"]


def test_a_hanging_model_holds_up_no_run_and_times_out(open_grove):
    stalled = Stalled()
    grove = open_grove(ScriptedModel(stalled), model_timeout=0.05, max_attempts=1)
    assert track(grove) == "It is at the depot."
    assert grove.wait()
    assert "no answer in 0.05 s" in grove.jobs.list()[0].error
    stalled.go.set()


def test_a_bad_reply_is_repaired_and_both_calls_are_metered(open_grove):
    reviewer = ScriptedModel({"rule": 7}, f"Sure!\n```json\n{ScriptedModel(CURE).invoke('').text}\n```")
    report = open_grove(reviewer).learn(recovered())
    assert (report.status, report.usage.calls) == ("active", 2)
    assert "name: Field required" in reviewer.prompts[1]


def test_learn_raises_when_the_model_is_down_and_the_job_backs_off(open_grove):
    grove = open_grove(ScriptedModel("nonsense"), retry_seconds=1000)
    with pytest.raises(ModelCallError):
        grove.learn(recovered())
    [job] = grove.jobs.list("queued")
    assert job.due_at > time.time() + 900
    assert not grove.wait(timeout=0.05)


def test_a_retried_job_does_not_pay_again_for_the_calls_that_it_finished(open_grove):
    reviewer = ScriptedModel(CURE, "nonsense", "nonsense", lesson())
    grove = open_grove(reviewer, min_tool_calls=1)
    track(grove)
    assert grove.wait()
    assert (grove.jobs.list()[0].attempts, grove.metrics().usage["cure"].calls) == (2, 1)


def test_runs_recorded_without_a_model_are_reviewed_at_the_next_start(open_grove):
    first = open_grove()
    track(first)
    assert not first.wait()
    later = open_grove(ScriptedModel(stalled := Stalled()))
    assert stalled.asked.wait(10)
    stalled.go.set()
    assert later.wait()
    assert names(later.skills.list()) == ["track-parcels"]


def test_a_cancelled_job_writes_nothing_more_and_its_spend_is_still_counted(open_grove):
    reviewer = ScriptedModel(stalled := Stalled())
    grove = open_grove(reviewer, min_tool_calls=1)
    track(grove)
    assert stalled.asked.wait(10)
    job = grove.jobs.cancel(grove.jobs.list()[0].id)
    stalled.go.set()
    assert grove.wait()
    assert (grove.skills.list(), len(reviewer.requests), grove.metrics().usage["cure"].calls) == ([], 1, 1)
    with pytest.raises(ConflictError, match="cancelled already"):
        grove.jobs.cancel(job.id)


def test_the_heartbeat_keeps_a_slow_job_from_other_workers(open_grove):
    reviewer = ScriptedModel(stalled := Stalled())
    grove = open_grove(reviewer, lease_seconds=0.6, workers=2)
    track(grove)
    assert stalled.asked.wait(10)
    time.sleep(1.3)
    stalled.go.set()
    assert grove.wait()
    assert (len(reviewer.requests), grove.jobs.list()[0].attempts) == (1, 1)


def test_work_over_the_daily_cap_waits(open_grove):
    reviewer = ScriptedModel(lesson())
    grove = open_grove(reviewer, daily_tokens=10)
    assert [grove.learn(busy()).status for _ in range(2)] == ["nothing", "queued"]
    assert (grove.wait(), len(reviewer.requests), grove.metrics().queue_depth) == (False, 1, 1)
    grove.close()
    assert open_grove(reviewer).wait()
    assert len(reviewer.requests) == 2


def test_a_model_that_cannot_be_set_up_leaves_its_jobs_queued(open_grove):
    grove = open_grove("openai:has-no-key")
    assert track(grove) == "It is at the depot."
    with pytest.raises(SettingsError, match="OPENAI_API_KEY"):
        grove.wait()
    assert [(job.status, job.attempts) for job in grove.jobs.list()] == [("queued", 0)]


@pytest.mark.parametrize("options", [{"approval": "always"}, {"gates": [lambda proposal: None]}])
def test_a_worker_that_lacks_the_recorders_gates_publishes_nothing(open_grove, options):
    track(open_grove(workers=0, **options))
    lax = open_grove(ScriptedModel(CURE))
    assert lax.wait()
    assert lax.skills.list() == []
    assert "which this worker does not have" in lax.skills.pending()[0].reasons[0]
