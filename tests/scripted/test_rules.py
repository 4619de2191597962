import json

import anthropic
import pytest

from tests.scripted.calls import assistant, call, parameters, result, text, tool, user
from thales_tui.scripted import Reply, Think

OLD = "claude-haiku-4-5"
BUDGET = {"type": "enabled", "budget_tokens": 1024}
FORMAT = {"format": {"type": "json_schema", "schema": tool()["input_schema"]}}
FORCED = {"tools": [tool()], "tool_choice": {"type": "any"}}
AUTOMATIC = {"type": "ephemeral"}
WORD = {"type": "string"}
MANY_OPTIONAL = [tool(strict=True, **{f"p{n}": WORD for n in range(25)})]


def strict(**properties):
    return parameters(tools=[tool(strict=True, **properties)])


REFUSED = [
    ("temperature", parameters(temperature=1)),
    ("max_tokens", parameters(max_tokens=128_001)),
    ("missing or has the wrong type", parameters({"role": "user"})),
    ("surrogate", parameters(user("half \ud83c"))),
    ("non-empty", parameters(user(" "))),
    ("non-empty", parameters(user("a"), assistant(), user("b"))),
    ("prefill", parameters(user("a"), assistant("b"))),
    ("follow a user", parameters({"role": "system", "content": "a"}, user("b"))),
    ("forcing a tool", parameters(**FORCED)),
    ("thinking budget", parameters(model=OLD, thinking=BUDGET, **FORCED)),
    ("enabled is not supported", parameters(thinking=BUDGET)),
    ("disabled is not supported", parameters(thinking={"type": "disabled"})),
    ("adaptive is not supported", parameters(model=OLD, thinking={"type": "adaptive"})),
    ("must exceed", parameters(model=OLD, thinking=BUDGET, max_tokens=1024)),
    ("effort", parameters(model=OLD, output_config={"effort": "low"})),
    ("xhigh", parameters(model="claude-opus-4-6", output_config={"effort": "xhigh"})),
    (
        "at effort",
        parameters(model="claude-opus-5", thinking={"type": "disabled"}, output_config={"effort": "max"}),
    ),
    ("unique", parameters(tools=[tool(), tool()])),
    ("without a tool_result", parameters(user("a"), assistant(call("1"), call("2")), user(result("1")))),
    ("come first", parameters(user("a"), assistant(call("1")), user("b", result("1")))),
    ("unexpected", parameters(user(result("1")))),
    ("additionalProperties", strict(inner={"type": "object"})),
    ("maximum", strict(sizes={"type": "array", "items": {"type": "integer", "maximum": 3}})),
    ("minItems", strict(words={"type": "array", "items": WORD, "minItems": 2})),
    ("recursive", strict(child={"$ref": "#"})),
    ("optional", parameters(model=OLD, tools=MANY_OPTIONAL)),
    ("strict tools", parameters(model=OLD, tools=[tool(f"t{n}", strict=True) for n in range(21)])),
    (
        "web search",
        parameters(output_config=FORMAT, tools=[{"type": "web_search_20260318", "name": "web_search"}]),
    ),
    ("maximum of 4", parameters(user(*[text("a", "5m")] * 4, "b"), cache_control=AUTOMATIC)),
    ("1h must not come after", parameters(user(text("a", "5m"), text("b", "1h")))),
    ("different ttl", parameters(user(text("a", "1h")), cache_control=AUTOMATIC)),
    ("with stream", parameters(max_tokens=0, stream=True)),
    ("with output_config.format", parameters(max_tokens=0, output_config=FORMAT)),
]
ACCEPTED = [
    parameters(user("a"), assistant("b"), model=OLD),
    parameters(model=OLD, **FORCED),
    parameters(model=OLD, thinking=BUDGET),
    parameters(user("a"), {"role": "system", "content": "b"}),
    parameters(tools=MANY_OPTIONAL),
    parameters(tools=[tool(size={"type": "integer", "maximum": 3})]),
    strict(maximum=WORD, format=WORD),
]


def post(client, body):
    """Goes round the SDK's own checks, which stop some of these before they are sent."""
    return client.post("/v1/messages", cast_to=object, content=json.dumps(body).encode())


@pytest.mark.parametrize(("complaint", "body"), REFUSED, ids=[complaint for complaint, _ in REFUSED])
def test_refused(serve, complaint, body):
    server, client = serve(lambda request: pytest.fail("the script saw an invalid request"))
    with pytest.raises(anthropic.BadRequestError, match=complaint):
        post(client, body)
    assert server.requests[0].status == 400


@pytest.mark.parametrize("body", ACCEPTED)
def test_accepted(serve, body):
    _, client = serve()
    assert post(client, body)["stop_reason"] == "end_turn"


def test_a_thought_cannot_be_a_breakpoint(serve):
    _, client = serve(lambda request: Reply(Think("Hm.")))
    thought = post(client, parameters(user("a")))["content"][0]
    with pytest.raises(anthropic.BadRequestError, match="cannot be a breakpoint"):
        post(client, parameters(user("a"), assistant({**thought, "cache_control": AUTOMATIC}), user("b")))
