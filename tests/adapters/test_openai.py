import json
import os
import threading
import time
from unittest.mock import patch

import pytest

from skillgrove import ModelCallError, SettingsError
from skillgrove.domain.review import Cure, NewRules, Review
from tests.kit import CURE, busy, recovered
from tests.model_server import completion, failure, model_server

GOOD = completion(json.dumps(CURE))


@pytest.mark.parametrize(
    ("first", "metered"),
    [
        ([], 1),
        ([failure(500, "oops")], 1),
        ([failure(429, "slow down")], 1),
        ([failure(400, "json_schema is not supported")], 1),
        ([completion("")], 2),
        ([completion('{"rule": "Call', finish="length")], 2),
    ],
    ids=["good", "500", "429", "no-schemas", "empty", "cut-off"],
)
def test_learning_over_http_gets_past_a_passing_fault(open_grove, first, metered):
    with model_server(*first, GOOD) as (environment, requests), patch.dict(os.environ, environment):
        report = open_grove("openai:any").learn(recovered())
    assert (report.status, len(requests), report.usage.tokens) == ("active", len(first) + 1, 110 * metered)
    assert requests[0]["response_format"]["json_schema"]["name"] == "Cure"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (failure(401, "bad key"), "bad key"),
        (failure(429, "no credit", "insufficient_quota"), "no credit"),
        (completion(refusal="No."), "refused: No."),
    ],
)
def test_what_cannot_succeed_is_not_tried_again(open_grove, reply, cause):
    with model_server(reply) as (environment, requests), patch.dict(os.environ, environment):
        grove = open_grove("openai:any")
        with pytest.raises(ModelCallError, match=cause):
            grove.learn(recovered())
        assert (grove.wait(), len(requests), grove.metrics().failed_jobs) == (True, 1, 1)


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(open_grove):
    times = []
    replies = [
        lambda _, reply=reply: times.append(time.monotonic()) or reply
        for reply in (failure(429, "slow down", retry_after="1"), GOOD)
    ]
    with model_server(*replies) as (environment, _), patch.dict(os.environ, environment):
        assert open_grove("openai:any").learn(recovered()).status == "active"
    assert times[1] - times[0] >= 1


def test_a_server_that_hangs_is_given_up_on_and_asked_again(open_grove):
    answered = threading.Event()
    with (
        model_server(lambda _: answered.wait(60) and GOOD, GOOD) as (environment, requests),
        patch.dict(os.environ, environment),
    ):
        report = open_grove("openai:any", model_timeout=3).learn(recovered())
        answered.set()
    assert (report.status, len(requests)) == ("active", 2)


def test_a_run_that_overflows_the_context_is_sent_again_shorter_and_never_the_same(open_grove):
    too_long = failure(400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded")
    with (
        model_server(too_long, completion(json.dumps({"rules": [], "name": "", "description": ""}))) as (
            environment,
            requests,
        ),
        patch.dict(os.environ, environment),
    ):
        assert (
            open_grove("openai:any")
            .learn(busy("Sort out " + "these invoices " * 3_000, result="a row; " * 3_000))
            .status
            == "nothing"
        )
    first, second = (len(str(request["messages"])) for request in requests)
    assert second < first


@pytest.mark.parametrize("answer", [Cure, NewRules, Review])
def test_every_schema_is_in_the_strict_subset(answer):
    schema = answer.model_json_schema()
    for part in [schema, *schema.get("$defs", {}).values()]:
        assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))


@pytest.mark.parametrize(("name", "cause"), [("nonsense", "provider:name"), ("local:missing.gguf", "no file")])
def test_a_bad_model_name_says_what_to_write(open_grove, name, cause):
    with pytest.raises(SettingsError, match=cause):
        open_grove(name).learn(recovered())
