import pytest

from tests.support.agents import story
from tests.support.probe import events, one_cycle
from thales_tui.engine.events import Answer, Note
from thales_tui.errors import UserError
from thales_tui.runs import inbox


@pytest.fixture
def question(harness):
    harness.script = story({3: {"status": "stalled"}, 6: {"status": "stalled"}})
    return next(iter(harness.drive().questions))


def test_a_command_takes_effect_once_however_often_it_arrives(harness):
    harness.create()
    note = Note(text="Look at the cart.")
    harness.send(note)
    harness.send(note)
    inbox.post(harness.folder, note)  # as if a crash came between journaling and deleting it
    one_cycle(harness)
    assert events(harness, Note) == [note]
    assert not list((harness.folder.path / "inbox").iterdir())


def test_an_answer_to_an_earlier_question_does_not_close_the_next(harness, question):
    harness.answer("approve")
    harness.drive()
    with pytest.raises(UserError, match="no longer open"):
        harness.send(Answer(question=question, choice="abort"))
    assert harness.run.questions


def test_of_two_answers_that_race_the_second_is_refused(harness, question):
    first, second = Answer(question=question, choice="approve"), Answer(question=question, choice="abort")
    inbox.post(harness.folder, first)
    with pytest.raises(UserError, match="no longer open"):
        harness.send(second)
    assert harness.run.answers == {question: first}


def test_an_unreadable_command_is_set_aside_and_blocks_no_other(harness):
    (folder := harness.create().path / "inbox").mkdir()
    (folder / "0.json").write_text("{")
    harness.send(Note(text="Still heard."))
    assert [path.name for path in folder.iterdir()] == ["0.unreadable"]
