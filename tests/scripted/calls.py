"""Short ways to write requests."""

from thales_tui.scripted import Reply, Say

MODEL = "claude-opus-5-6"


def agree(request):
    return Reply(Say("Yes."))


def text(words, ttl=None):
    marker = {"cache_control": {"type": "ephemeral", "ttl": ttl}} if ttl else {}
    return {"type": "text", "text": words, **marker}


def user(*blocks):
    return {"role": "user", "content": [text(it) if isinstance(it, str) else it for it in blocks]}


def assistant(*blocks):
    return {**user(*blocks), "role": "assistant"}


def call(call_id):
    return {"type": "tool_use", "id": call_id, "name": "look", "input": {}}


def result(call_id, content="seen", **fields):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content, **fields}


def tool(name="look", strict=False, **properties):
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return {"name": name, "input_schema": schema, "strict": strict}


def parameters(*messages, **fields):
    return {"model": MODEL, "max_tokens": 2000, "messages": list(messages) or [user("Well?")], **fields}


def create(client, *messages, **fields):
    return client.messages.create(**parameters(*messages, **fields))


def stream(client, *messages, **fields):
    with client.messages.stream(**parameters(*messages, **fields)) as events:
        return events.get_final_message()
