"""`axiomd --once`: answer one hook with no socket or lock, when the daemon does not.

It gives the daemon's verdict from the same files and the same code. What only a running daemon knows is named as unchecked.
"""

import sys

from axiom_client.errors import AxiomError
from axiom_client.folders import current_folders
from axiom_daemon.enforcement import tampering
from axiom_daemon.enforcement.stored_baselines import BaselineFile
from axiom_daemon.guard import blocks, reflexes, shell_calls, stored_successes
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.verdict import Verdict
from axiom_daemon.hosts import delivery, git_hooks, translation
from axiom_daemon.services import agent_work, commits, finished_calls, verdicts, whole_work
from axiom_daemon.services.turn_changes import Listing
from axiom_daemon.sessions import restoring
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.process import host_behind
from axiom_daemon.sessions.responses import stop_response, verdict_on
from axiom_shims.location import Location
from axiom_shims.outage import note_outage
from axiom_shims.relay import HEADER_BYTES

_MOST_NAMED = 3
_NOT_ANSWERING = "Axiom's daemon is not answering."
_WHAT_STILL_HOLDS = (
    "Rules, decisions and gates still apply. Leases, reflexes, must-run checks and the context gate are unchecked, "
    "and nothing is briefed. See `axiomctl logs`."
)


def main() -> None:
    """Read the shim's message from standard input, and write the reply that the daemon would."""
    message = delivery.unpack(sys.stdin.buffer.read()[HEADER_BYTES:])
    guard = Guard(current_folders(), may_write=False)
    if message.host == git_hooks.HOST:
        reply = _before_commit(guard, git_hooks.read(message))
    elif event := translation.read(message):
        handler = {"prompt": _on_prompt, "post-tool": _after_tool}.get(event.moment, _before_tool)
        reply = translation.write(event, handler(guard, event))
    else:
        reply = delivery.pack({})
    sys.stdout.buffer.write(reply)


def _locate(guard: Guard, event: Event) -> Location | None:
    stored = restoring.load(guard.enforcer.readers.database_path, event.session, 0)
    # A session stays in its project when the agent changes to a folder outside it.
    other_folders = [stored.handoff.root] if stored.handoff else event.launch_folders
    return guard.registry.locate_first([event.cwd, *other_folders])


def _before_tool(guard: Guard, event: Event) -> Response:
    location = _locate(guard, event)
    if location is None:
        return SILENCE
    call = verdicts.parse_event(guard, event, location)
    verdict = verdict_on(call, event, verdicts.objections(guard, event, call))
    if call.may_write():
        agent_work.before_call(guard, event.session, call)
    if verdict.stopping and not verdicts.use_allowance(guard, call, verdict):
        blocks.keep(blocks.blocked_event(call, verdict, event.actor))
        if verdict.action == "ask":  # The person may yet let it run.
            _attribute_to_agent(guard, event, call)
        return stop_response(verdict)

    if verdict.stopping:
        blocks.keep(blocks.let_through_event(call, verdict, event.actor))
    if verdicts.acts_for_a_person(call, verdict.stopping):
        BaselineFile(event.session, location).delete()  # The call is to be compared with no earlier one's.
    else:
        _attribute_to_agent(guard, event, call)
    return _pass_response(event, call, verdict)


def _after_tool(guard: Guard, event: Event) -> Response:
    """Note what a call did to the records, and for the reflexes."""
    location = _locate(guard, event)
    if location is None:
        return SILENCE
    call = verdicts.parse_event(guard, event, location)
    history = stored_successes.load(event.session, location.project)
    if reflexes.record(history, call.activity, call.context, call.policy, succeeded=event.succeeded):
        stored_successes.save(event.session, location.project, history)
    whole_work.record_runs(guard, event, call)
    if event.tool.script:
        call.context.made_files.note_end(event.call_key)
    texts = []
    if baseline := finished_calls.stored_baseline(guard, event, call, or_latest=True):
        finished = finished_calls.describe(guard, event, call, baseline.location)
        refusals = tampering.account_for_call(guard.enforcer, guard.policies, finished, baseline, compares_all=True)
        texts = finished_calls.refusal_texts(refusals)
        if event.tool.script or event.tool.is_mcp:
            texts += _breaches_written(guard, location, baseline.file_time)
    context = "\n".join(texts) if event.carries_context else ""
    if note_outage():
        texts.append(f"{_NOT_ANSWERING} {_WHAT_STILL_HOLDS}")
    return Response(context=context, notice=" ".join(texts))


def _breaches_written(guard: Guard, location: Location, call_began: float) -> list[str]:
    try:
        sightings = agent_work.written_by_call(guard, location, call_began, Listing(location.root))
    except AxiomError as error:
        return [f"Axiom has not checked what this call wrote: {error}"]
    return [agent_work.line_of(sighting) for sighting in sightings[:_MOST_NAMED]]


def _pass_response(event: Event, call: ParsedCall, verdict: Verdict) -> Response:
    """Tell the person of the outage once, and the agent, at each call, of what that call was not checked against."""
    for_agent = [f"Axiom warns: {warning}" for warning in verdict.warnings]
    for_person = [f"Axiom warns: {warning}" for warning in verdict.warnings if warning.rule == "unchecked"]
    if note_outage():
        for_person.insert(0, f"{_NOT_ANSWERING} {_WHAT_STILL_HOLDS}")
    if unchecked := _needs_the_daemon(call):
        sentence = f"{_NOT_ANSWERING} This call is unchecked against {' and '.join(unchecked)}."
        for_agent.append(sentence)
        if not event.carries_context and not for_person:
            for_person.append(sentence)
    return Response(context="\n".join(for_agent) if event.carries_context else "", notice=" ".join(for_person))


def _attribute_to_agent(guard: Guard, event: Event, call: ParsedCall) -> None:
    if call.may_write():
        agent_work.note_call(guard, call, event.call_key)
    shell_call = None
    if event.tool.script:
        host_pid = host_behind(event.parent_pid).pid
        shell_call = shell_calls.shell_call(call.activity, event.actor, host_pid, event.call_key)
    verdicts.attribute_to_agent(guard, event, call, shell_call)
    if finished_calls.needs_baseline(event, call):
        location = call.context.location
        baseline = tampering.baseline(guard.enforcer, call.policy, location)
        BaselineFile(event.session, location, event.call_key).save(baseline)
        BaselineFile(event.session, location).save(baseline)


def _needs_the_daemon(call: ParsedCall) -> list[str]:
    """Return a phrase for each thing that could have stopped the call, and that only a running daemon knows."""
    as_new_session = reflexes.objections(reflexes.SuccessHistory(), call.activity, call.context, call.policy)
    reflex_ids = dict.fromkeys(objection.rule for objection in as_new_session if objection.rule not in call.off)
    phrases = [f"the reflex {reflex_id}" for reflex_id in reflex_ids]
    phrases += [f"the must-run check {check_id}" for check_id in whole_work.must_run_ids(call)]
    changed_paths = [access.path for access in call.activity.accesses if access.mode != "read"]
    if "file-lease" not in call.off and any(call.context.relative(path) for path in changed_paths):
        phrases.append("other sessions' leases")
    return phrases


def _on_prompt(guard: Guard, event: Event) -> Response:
    """Let a session that a person has ended use tools again, so that a silent daemon locks nobody out."""
    from axiom_daemon.capture import cues

    if not event.subagent and cues.typed_by_person(event.text):
        guard.ended_sessions.reopen(event.session)
        guard.shell_calls.finish(event.actor)
    return Response(notice=f"{_NOT_ANSWERING} {_WHAT_STILL_HOLDS}") if note_outage() else SILENCE


def _before_commit(guard: Guard, hook: git_hooks.GitHook) -> bytes:
    location = commits.locate(guard, hook)
    if location is None:
        return git_hooks.reply()
    try:
        if hook.name == "commit-msg":
            check = commits.check_message(guard, location, hook)
            return git_hooks.reply(git_hooks.REFUSED if check.is_refused else git_hooks.PASSED, messages=check.lines)
        check = commits.check_commit(guard, location, hook.index_in(location))
    except AxiomError as error:
        return git_hooks.reply(messages=[f"axiom: this commit was not checked: {error}"])
    lines = [*check.lines, f"axiom: {_NOT_ANSWERING} The commit was checked without it. See `axiomctl logs`."]
    return git_hooks.reply(git_hooks.REFUSED if check.is_refused else git_hooks.PASSED, messages=lines)
