import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from skillgrove import Grove
from skillgrove.testing import ScriptedModel
from tests.build_kit import as_told, crew, files_in
from tests.curate_kit import learned
from tests.kit import CURE, RULE, make_agent, names, say
from tests.model_server import completion, model_server
from tests.servers import free_port, temporal, until

pytestmark = pytest.mark.servers
MARKER = "parcel-of-the-duchess"


@pytest.fixture
def fleet(open_grove, postgres, temporal_address, tmp_path):
    """Opens the library as one more machine would."""
    settings = {"database": postgres.empty_database(), "temporal": temporal_address, "lease_seconds": 2}
    settings |= {"retry_seconds": 0.1, "curate_seconds": 0}

    def machine(name, model=None, **options):
        return open_grove(model, **{**settings, "home": tmp_path / name, **options})

    machine.settings = settings
    return machine


@contextmanager
def working(grove):
    (thread := threading.Thread(target=grove.work)).start()
    try:
        yield
    finally:
        grove.close()
        thread.join(60)


def ask(grove, question):
    """What Temporal says, given its client and the start of the library's workflow ids."""
    from temporalio.client import Client

    async def asked():
        prefix = f"skillgrove-{grove._services.store.revisions.library_id()}"
        return await question(await Client.connect(grove.settings.temporal), prefix)

    return asyncio.run(asked())


def state_of(grove, job):
    return ask(grove, lambda client, prefix: client.get_workflow_handle(f"{prefix}-{job.id}").describe()).status.name


def queue_a_review(grove):
    make_agent(grove).invoke(say(f"Track parcel 1, the {MARKER}"))
    return grove.jobs.list()[0]


def test_a_replica_only_queues_and_a_worker_learns_with_only_ids_passing_through_temporal(fleet):
    replica = fleet("replica", ScriptedModel(RuntimeError("a replica must not review")))
    job = queue_a_review(replica)
    assert not replica.wait(1)
    reviewer = ScriptedModel(*[RuntimeError(MARKER)] * 3, CURE)
    with working(fleet("worker", reviewer)):
        assert replica.wait(60)
        until(lambda: state_of(replica, job) == "COMPLETED")
    assert RULE in replica.skills.get("track-parcels").body
    assert replica.jobs.list()[0].attempts == 2

    history = ask(replica, lambda client, prefix: client.get_workflow_handle(f"{prefix}-{job.id}").fetch_history())
    written = b"".join(event.SerializeToString() for event in history.events)
    assert max(event.activity_task_started_event_attributes.attempt for event in history.events) == 2
    assert (job.id.encode() in written, b"parcel" in written) == (True, False)
    assert replica._services.store.checkpoints.thread_ids() == []


def test_a_job_that_keeps_failing_ends_there_too_and_can_be_retried(fleet):
    job = queue_a_review(replica := fleet("replica"))
    with working(fleet("worker", ScriptedModel(*[RuntimeError("down")] * 6, CURE), max_attempts=2)):
        until(lambda: replica.jobs.list("failed"))
        until(lambda: state_of(replica, job) == "FAILED")
        replica.jobs.retry(job.id)
        assert replica.wait(60)
    assert names(replica.skills.list()) == ["track-parcels"]


@pytest.mark.parametrize("where", ["in skillgrove", "in Temporal"])
def test_a_cancellation_reaches_the_other_side_and_nothing_is_written(fleet, where):
    job, asked, go_on = queue_a_review(replica := fleet("replica")), threading.Event(), threading.Event()
    with working(fleet("worker", ScriptedModel(lambda _: (asked.set(), go_on.wait(60), CURE)[-1]))):
        assert asked.wait(60)
        if where == "in skillgrove":
            replica.jobs.cancel(job.id)
        else:
            ask(replica, lambda client, prefix: client.get_workflow_handle(f"{prefix}-{job.id}").cancel())
        until(lambda: state_of(replica, job) == "CANCELED")
        go_on.set()
        until(lambda: replica.metrics().usage)
    assert (replica.jobs.list()[0].status, replica.skills.list()) == ("cancelled", [])


def test_heartbeats_keep_a_slow_job_with_its_worker(fleet):
    queue_a_review(replica := fleet("replica"))
    reviewer = ScriptedModel(lambda _: threading.Event().wait(5) or CURE)
    with working(fleet("one", reviewer)), working(fleet("other", reviewer)):
        assert replica.wait(60)
    job = replica.jobs.list()[0]
    assert (job.attempts, len(reviewer.requests)) == (1, 1)


def test_temporals_schedule_runs_the_curator(fleet):
    replica = fleet("replica", curate_seconds=0.01)
    learned(replica)
    learned(replica, "- Warm the cups.", name="green-tea")
    replica._upkeep.start_the_curator()
    assert replica.jobs.list() == []
    with working(fleet("worker", ScriptedModel(), curate_seconds=1)):
        until(lambda: len(replica.skills.list()) == 1)
    assert ask(
        replica, lambda client, prefix: client.get_schedule_handle(f"{prefix}-curate").describe()
    ).info.num_actions
    ask(replica, lambda client, prefix: client.get_schedule_handle(f"{prefix}-curate").delete())


def test_jobs_wait_in_the_store_while_temporal_is_away(fleet, tmp_path):
    port = free_port()
    replica, worker = (fleet(name, ScriptedModel(CURE), temporal=f"127.0.0.1:{port}") for name in ("replica", "worker"))
    first = temporal(tmp_path, port)
    first.__enter__()
    with working(worker):
        queue_a_review(replica)
        assert replica.wait(60)
        first.__exit__(None, None, None)
        replica.feedback(replica.traces.list()[0].id, score=1, note="Thanks.")
        assert not replica.wait(1)
        with temporal(tmp_path, port):
            assert replica.wait(90)
            worker.close()
            threading.Event().wait(1)


def build_and_die(settings):
    def executor(prompt):
        return os.kill(os.getpid(), signal.SIGKILL) if '"b.txt"' in prompt[-60:] else as_told(prompt)

    Grove(crew(executor), **settings).work()


@pytest.mark.skipif(not shutil.which("bwrap"), reason="It needs bubblewrap.")
@pytest.mark.parametrize("shared", [True, False])
def test_a_build_moves_to_another_machine_over_a_shared_volume(fleet, spawn, tmp_path, shared):
    volume = {"builds": tmp_path / "volume"} if shared else {}
    given = {"subtasks": ["Write a.txt", "Write b.txt"], "verify": ["cat a.txt b.txt"]}
    [task] = fleet("replica").tasks.add("Write the letters.", workspace=tmp_path / "project", **given)
    (first := spawn(build_and_die, {**fleet.settings, "home": tmp_path / "first", **volume})).join(90)
    assert first.exitcode == -9

    second = fleet("second", model := crew(as_told), **volume)
    second.work(drain=True)
    if shared:
        assert (second.tasks.get(task.id).status, list(files_in(tmp_path / "project"))) == (
            "packaged",
            ["a.txt", "b.txt"],
        )
        assert sum(request[0].text.startswith("You are an engineer") for request in model.requests) == 2
    else:
        assert "shared volume" in second.tasks.get(task.id).detail


def test_the_worker_command_takes_jobs_shows_in_doctor_and_stops_on_sigterm(fleet, tmp_path):
    def status(grove):
        return next(check.status for check in grove.doctor() if check.name == "temporal")

    queue_a_review(replica := fleet("replica"))
    assert (status(replica), status(fleet("lost", temporal=f"127.0.0.1:{free_port()}"))) == ("warning", "failed")
    settings = {f"SKILLGROVE_{name.upper()}": str(value) for name, value in fleet.settings.items()}
    command = [Path(sys.executable).with_name("skillgrove"), "worker", "--model", "openai:any"]
    with (
        model_server(completion(json.dumps(CURE))) as (model, _),
        subprocess.Popen(command, env={**os.environ, **settings, **model}, stderr=subprocess.PIPE, text=True) as worker,
    ):
        try:
            assert replica.wait(90)
            assert status(replica) == "ok"
            worker.terminate()
            assert "Traceback" not in worker.communicate(timeout=30)[1]
        finally:
            worker.kill()
    assert names(replica.skills.list()) == ["track-parcels"]
