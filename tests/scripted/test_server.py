import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest

from tests.scripted.calls import MODEL, create, parameters, stream, user
from thales_tui.scripted import Reply, Say, ScriptedServer, Stall


def test_the_key_is_checked(serve):
    server, client = serve(key="another-key")
    with pytest.raises(anthropic.AuthenticationError):
        create(client)
    with pytest.raises(anthropic.AuthenticationError):
        client.models.list()
    create(client.with_options(api_key="another-key"))
    assert [request.status for request in server.requests] == [401, 200]


def test_models_have_the_shape_that_the_sdk_declares(serve):
    _, client = serve()
    models = {it.id: anthropic.types.ModelInfo.model_validate(it.to_dict()) for it in client.models.list()}
    assert models[MODEL].capabilities.thinking.types.adaptive.supported
    assert not models["claude-haiku-4-5"].capabilities.effort.supported
    assert client.models.retrieve("claude-haiku-4-5").max_input_tokens == 200_000


def test_the_models_and_their_window_can_be_replaced(serve):
    _, client = serve(models=["local"], context_window=100)
    assert client.models.retrieve("local").max_input_tokens == 100
    assert client.messages.count_tokens(model="local", messages=[user("x" * 700)]).input_tokens == 200
    with pytest.raises(anthropic.BadRequestError, match="prompt is too long: 200 tokens > 100 maximum"):
        create(client, user("x" * 700), model="local")
    with pytest.raises(anthropic.NotFoundError):
        create(client)


def test_a_blocked_script_holds_up_no_other_call(serve):
    release = threading.Event()

    def script(request):
        if request.brief == "slow":
            release.wait()
        return Reply(Say(request.brief))

    server, client = serve(script)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(stream, client, user("slow"))
        server.wait_for(lambda requests: len(requests) == 1)
        stream(client, user("quick"))
        statuses = [request.status for request in server.requests]
        release.set()
    assert statuses == [None, 200]
    assert slow.result().content[0].text == "slow"


def test_requests_need_not_be_kept(serve):
    server, client = serve(keep_requests=False)
    create(client)
    with pytest.raises(TimeoutError):
        server.wait_for(lambda requests: requests, timeout=0)


@pytest.mark.parametrize(
    ("script", "raised"),
    [(lambda request: 1 / 0, ZeroDivisionError), (lambda request: None, TypeError)],
)
def test_a_failing_script_is_a_400_and_then_raises(connect, script, raised):
    with pytest.raises(raised), ScriptedServer(script) as server:
        with pytest.raises(anthropic.BadRequestError) as caught:
            create(connect(server))
        assert server.requests[0].status == 400
    assert raised.__name__ in caught.value.api_message


@pytest.mark.parametrize("outcome", [Stall(Reply()), Reply(Say("Late."), delay=600)])
def test_stopping_cuts_open_streams_in_silence(connect, capfd, outcome):
    with ScriptedServer(lambda request: outcome) as server:
        events = connect(server).messages.create(**parameters(stream=True))
        assert next(events).type == "message_start"
    with pytest.raises(anthropic.APIConnectionError):
        list(events)
    assert capfd.readouterr() == ("", "")


def test_the_sdk_is_not_imported():
    check = "import sys, thales_tui.scripted; sys.exit('anthropic' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
