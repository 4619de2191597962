from functools import partial
from itertools import count

import pytest

from tests.crashes import short
from tests.crashes.cuts import turns
from tests.crashes.kills import check_kill, dying_at, spawn
from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.catalog.fork import fork_run
from thales_tui.engine.events import Answer


def test_a_killed_run_resumes_to_the_same_end(whole, tmp_path, server):
    for seed in range(2):
        (project := tmp_path / str(seed)).mkdir()
        check_kill(whole, project, server, seed)


@pytest.mark.parametrize("forking", [False, True], ids=["new", "fork"])
def test_a_run_killed_while_it_is_made_is_whole_or_absent(project, server, forking):
    make = partial(short.start, "debate", project, server.url, attach=[project / "cart.py"])
    short.finish(parent := make())
    if forking:
        make = partial(fork_run, project, parent, launch.Options(), cycle=1)
    for step in count():
        (process := spawn(dying_at, step, project, make)).join()
        if process.exitcode >= 0:
            break
    made = [folder for folder in library.folders(project) if folder != parent]
    assert process.exitcode == 0 and 1 < len(made) < step
    for folder in made:
        assert bool(catalog.load(folder)[0].forked) == forking
        assert (folder.path / "attachments/cart.py").read_text() == (project / "cart.py").read_text()
        assert not short.finish(folder).edits


def test_two_processes_that_resume_one_run_pay_once(fresh, server):
    processes = [spawn(short.drive_unless_busy, fresh) for _ in range(2)]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    short.finish(fresh)
    asked = [request for request in server.requests if not request.prewarm]
    assert len(asked) == turns(fresh.journal.read_bytes()).total()


def test_of_two_processes_that_answer_one_checkpoint_one_is_heard(project, server):
    (question,) = short.drive(folder := short.start("investigation", project, server.url)).questions
    approve, abort = (Answer(question=question, choice=choice) for choice in ("approve", "abort"))
    processes = [spawn(launch.send, folder, answer) for answer in (approve, abort, approve)]
    for process in processes:
        process.join()
    approved = catalog.load(folder)[0].answers[question] == approve
    assert [process.exitcode == 0 for process in processes] == [approved, not approved, approved]
    assert folder.journal.read_text().count('"type":"answer"') == 1
