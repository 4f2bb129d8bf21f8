import json
import os
from unittest.mock import patch

import pytest

from skillgrove import ModelCallError, SettingsError
from skillgrove.domain.review import Cure, NewRules, Review
from tests.kit import CURE, recovered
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
    ("reply", "cause"), [(failure(401, "bad key"), "bad key"), (completion(refusal="No."), "refused: No.")]
)
def test_what_cannot_succeed_is_not_tried_again(open_grove, reply, cause):
    with model_server(reply) as (environment, requests), patch.dict(os.environ, environment):
        grove = open_grove("openai:any")
        with pytest.raises(ModelCallError, match=cause):
            grove.learn(recovered())
        assert (grove.wait(), len(requests), grove.metrics().failed_jobs) == (True, 1, 1)


@pytest.mark.parametrize("answer", [Cure, NewRules, Review])
def test_every_schema_is_in_the_strict_subset(answer):
    schema = answer.model_json_schema()
    for part in [schema, *schema.get("$defs", {}).values()]:
        assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))


@pytest.mark.parametrize(("name", "cause"), [("nonsense", "provider:name"), ("local:missing.gguf", "no file")])
def test_a_bad_model_name_says_what_to_write(open_grove, name, cause):
    with pytest.raises(SettingsError, match=cause):
        open_grove(name).learn(recovered())
