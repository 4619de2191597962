"""`apply`: how each event changes a debate."""

from thales_tui.agents.events import CallFinished
from thales_tui.debate import evals, events, files, reports
from thales_tui.debate.decide import ADVICE
from thales_tui.debate.results import Ballot, Candidate, Critique
from thales_tui.debate.roles import WRITERS
from thales_tui.debate.state import Debate, Round
from thales_tui.engine.events import Answer, Cancel, Ended, Note, Parked, QuestionOpened, Resumed
from thales_tui.engine.run import Run
from thales_tui.runs.events import Record
from thales_tui.text import one_line
from thales_tui.tools.events import Attached


def apply(run: Run[Debate], record: Record) -> None:
    state = run.state
    match event := record.event:
        case CallFinished():
            return _take_result(state, event)
        case events.DebateSet():
            state.setup, state.seed = event.setup, event.seed
            state.tsv.append(files.TSV_HEADER)
            state.lineage.append(reports.lineage_opening(run))
        case Attached():
            state.attachments[event.name] = "\n".join(event.pages)
        case events.RoundOpened():
            return _open_round(run, event)
        case events.RoundDecided():
            _decide_round(run, record, event)
        case events.FinalCheckOpened():
            first, last = state.rounds[0].candidates["A"], state.rounds[-1].winner
            state.final_check = Round(0, event.orders, {"A": first, "B": last})
        case Note() | Answer() | QuestionOpened():
            _take_from_user(state, event)
        case Parked() | Cancel() | Resumed() | Ended():
            _stop_or_go(run, event)
        case events.Chained():
            return state.chained.append(event)
        case events.RowImported():
            state.imported_rows.append(event.cells)
            run.mark("cycle", len(state.imported_rows))
            run.mark("end", len(state.imported_rows))
        case events.ReportImported():
            state.imported_files[event.name] = event.text
            run.result = event.text if event.name in ("summary.md", "overview.md") else run.result
        case _:
            return None
    state.changed_at, state.time = record.seq, record.time
    return None


def _open_round(run: Run[Debate], event: events.RoundOpened) -> None:
    state = run.state
    current = Round(len(state.rounds) + 1, event.orders)
    if (last := state.last_decided) and last.decided:
        current.candidates["A"], current.written_by["A"] = last.winner, last.written_by.get(last.decided.winner, "")
    elif state.setup.draft:
        current.candidates["A"] = Candidate(text=state.setup.draft, description="The text that the debate was given")
    state.rounds.append(current)
    run.mark("cycle", current.number)


def _take_result(state: Debate, event: CallFinished) -> None:
    current = state.final_check or state.rounds[-1]
    _, role, *seat = event.key.split(".")
    if role == "judge":
        current.ballots[int(seat[0]) - 1] = Ballot.model_validate(event.result)
    elif role == "critic":
        current.critique = Critique.model_validate(event.result)
    else:
        name = next(name for name, writer in WRITERS.items() if writer == role)
        current.candidates[name], current.written_by[name] = Candidate.model_validate(event.result), event.key


def _decide_round(run: Run[Debate], record: Record, event: events.RoundDecided) -> None:
    state, current = run.state, run.state.rounds[-1]
    current.decided, current.time, state.status = event, record.time, event.status
    state.votes_for_winners += current.votes_for(event.winner)
    state.first_places.update(ballot.ranking[0] for ballot in current.ballots.values())
    state.ties += event.by_tie
    state.table.append(reports.table_row(current))
    state.tsv.append(files.tsv_row(current))
    state.lineage.append(reports.lineage_round(state, current))
    run.mark("verdict", current.number)
    run.mark("end", current.number)
    run.progress.append(
        f"Round {current.number}: {reports.outcome(state, current)} {one_line(current.winner.description, 100)}"
    )
    if (every := state.setup.eval_every) and (current.number % every == 0 or event.status):
        state.oscillating_checkpoints += event.oscillating
        state.checkpoints.append(evals.checkpoint(state, first=len(state.checkpoints) * every + 1))
        run.progress.append(state.checkpoints[-1])
    if event.oscillating and not (event.status or state.warned):
        # With nobody to ask, a debate that has a round limit goes on to it.
        state.warned, state.question_due = True, run.attended or state.setup.iterations is None
        run.progress.append(ADVICE)


def _take_from_user(state: Debate, event: Note | Answer | QuestionOpened) -> None:
    if isinstance(event, QuestionOpened):
        state.question_due = False
    elif isinstance(event, Answer) and event.choice == "abort":
        state.status, state.aborted = state.status or "USER_INTERRUPT", True
    elif event.text.strip():
        state.notes.append(event.text)


def _stop_or_go(run: Run[Debate], event: Parked | Cancel | Resumed | Ended) -> None:
    state = run.state
    if state.seed is None:
        run.result = run.result or reports.imported_rounds(state)
        return
    by_fault = isinstance(event, Parked) and event.fault
    state.interruption = None if isinstance(event, Resumed | Ended) else "ERROR" if by_fault else "USER_INTERRUPT"
    if run.ended:
        if state.final_check and state.final_check.ballots:
            state.lineage.append(reports.lineage_final_check(state, state.final_check))
        run.result = reports.summary(run)
