import anthropic
import pytest

from tests.scripted.calls import create, parameters, result, stream, tool, user
from thales_tui.scripted import Call, Fetch, Reply, Say, Search, Think, ToolResult

SUMMARIZED = {"type": "adaptive", "display": "summarized"}
PAGE = "https://example.org/tides"
EVERY_BLOCK = Reply(
    Think("Start with the moon."),
    Search("tides", [("Tides", PAGE)]),
    Search("more tides", "max_uses_exceeded"),
    Fetch(PAGE, "The moon pulls."),
    Fetch(PAGE, error_code="url_not_accessible"),
    Say("It is the moon 🌙", citations=[("Tides", PAGE, "The moon pulls.")]),
    Call("look", {"at": "sky", "until": None}),
    Think("Now wait."),
    fragment=5,
)


@pytest.mark.parametrize("send", [create, stream])
def test_every_block_has_the_shape_that_the_sdk_declares(serve, send):
    server, client = serve(lambda request: EVERY_BLOCK)
    message = send(client, thinking=SUMMARIZED)

    anthropic.types.Message.model_validate(message.to_dict())
    thought, _, found, _, failed, _, page, _, missing, said, called, _ = message.content
    assert thought.thinking == "Start with the moon."
    assert found.content[0].url == said.citations[0].url == PAGE
    assert page.content.content.source.data == "The moon pulls."
    assert (failed.content.error_code, missing.content.error_code) == (
        "max_uses_exceeded",
        "url_not_accessible",
    )
    assert said.text == "It is the moon 🌙"
    assert called.input == {"at": "sky", "until": None}
    assert message.stop_reason == "tool_use"
    assert message.usage.server_tool_use.web_search_requests == 2
    assert message.usage.to_dict() == server.requests[0].usage


@pytest.mark.parametrize("send", [create, stream])
def test_a_turn_sent_back_whole_is_accepted_and_readable(serve, send):
    server, client = serve(lambda request: EVERY_BLOCK)
    brief = user("Earlier, submit_judge was called.", "Finish with `submit_lead_prober`, not submit_other.")
    first = send(client, brief, tools=[tool()])
    send(
        client,
        brief,
        first.to_param(),
        user(result(first.content[-2].id, "No.", is_error=True)),
        tools=[tool()],
    )

    request = server.requests[1]
    assert (request.role, request.turn, request.tool_names) == ("lead_prober", 1, ["look"])
    assert request.results == request.history == [ToolResult("look", {"at": "sky", "until": None}, "No.", True)]
    assert request.brief.endswith(request.instructions)


def test_thinking_is_hidden_but_charged_for(serve):
    _, client = serve(lambda request: Reply(Think("x" * 35)))
    message = stream(client)
    assert (message.content[0].thinking, message.usage.output_tokens) == ("", 10)
    assert stream(client, model="claude-haiku-4-5").content == []


def test_a_signature_binds_a_thought_to_its_text_and_its_past(serve):
    _, client = serve(lambda request: Reply(Think("Hm."), Say("Yes.")))
    turn = stream(client, user("One"), thinking=SUMMARIZED)
    marked = {"cache_control": {"type": "ephemeral"}, "text": "One", "type": "text"}
    stream(client, user(marked), turn.to_param(), user("Go on"))

    with pytest.raises(anthropic.BadRequestError, match="bound to a different conversation"):
        stream(client, user("Two"), turn.to_param(), user("Go on"))
    with pytest.raises(anthropic.BadRequestError, match="bound to a different conversation"):
        stream(client, user("One"), turn.to_param(), user("Go on"), tools=[tool()])
    turn.content[0].thinking = "Edited."
    with pytest.raises(anthropic.BadRequestError, match="invalid signature"):
        stream(client, user("One"), turn.to_param(), user("Go on"))


def test_a_paused_turn_can_be_resumed(serve):
    replies = [Reply(Think("Hm."), Search("tides", []), stop_reason="pause_turn"), Reply(Say("Done."))]
    _, client = serve(lambda request: replies[request.turn])
    paused = stream(client, user("Why?"))
    assert stream(client, user("Why?"), paused.to_param()).stop_reason == "end_turn"


def test_raw_input_is_sent_in_fragments_as_it_stands(serve):
    _, client = serve(lambda request: Reply(Call("look", '{"at": "sk'), stop_reason="max_tokens", fragment=6))
    events = client.messages.create(**parameters(stream=True))
    assert [it.delta.partial_json for it in events if it.type == "content_block_delta"] == ['{"at":', ' "sk']


def test_a_refusal_has_its_category_and_usage_can_be_overridden(serve):
    _, client = serve(lambda request: Reply(refusal_category="bio", usage={"input_tokens": 7, "output_tokens": 9}))
    message = stream(client)
    assert (message.stop_reason, message.stop_details.category) == ("refusal", "bio")
    assert (message.usage.input_tokens, message.usage.output_tokens) == (7, 9)
