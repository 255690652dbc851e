"""Following a script in order, to list the commands that it could run. Every `cd` succeeds."""

from functools import partial

from tree_sitter import Node

from axiom_daemon.shell import conditions, redirections, syntax, taints
from axiom_daemon.shell.command import UNKNOWN, Command, Redirect
from axiom_daemon.shell.control_flow import ControlFlow
from axiom_daemon.shell.expansion import BREAK, Expander, expand_heredoc
from axiom_daemon.shell.normalise import Heredoc, normalise
from axiom_daemon.shell.outputs import output_of
from axiom_daemon.shell.redirections import Redirections
from axiom_daemon.shell.runners import InnerCommand
from axiom_daemon.shell.scripts import all as project_scripts
from axiom_daemon.shell.scripts.files import ProjectFiles
from axiom_daemon.shell.state import Outcome, Shell
from axiom_daemon.shell.syntax import Script, Stage
from axiom_daemon.shell.trace import Trace
from axiom_daemon.shell.wrappers import inner_commands

_MOST_FAILURES_KEPT = 20
_SETS_VARIABLES = ("export", "declare", "env", "eval", "source", ".")


class Walker:
    """Follows a script, and the scripts that it starts, into a trace. `temp` is the folder that `mktemp` uses.

    Given a checkout's `project_files`, it follows the scripts in those too.
    """

    def __init__(self, trace: Trace, temp: str, project_files: ProjectFiles | None = None) -> None:
        self._project_files = project_files
        self._running_scripts: list[InnerCommand] = []
        self._trace = trace
        self._budget = trace.budget
        self._temp = temp
        self._heredocs: list[Heredoc] = []
        self._running_functions: list[str] = []
        self._traps: list[tuple[Command, InnerCommand, Shell]] = []
        self._flow = ControlFlow(trace, self._block, self._statement, self._expander)

    def run(self, text: str, shell: Shell) -> Outcome:
        """Add the script's commands to the trace. Raises TooComplex or GitError, leaving those found so far."""
        scripts = syntax.parse(normalise(text, self._heredocs, self._budget), self._budget)
        outer_traps = self._traps
        self._traps = []
        outcomes = [self._block(script, script.root.named_children, shell) for script in scripts]
        self._run_traps()
        self._traps = outer_traps
        return outcomes[0] if len(outcomes) == 1 else Outcome(UNKNOWN)

    def _run_traps(self) -> None:
        """Run what the script's traps would as it ends, with the variables that it has set since."""
        for trap, inner, shell in self._traps:
            first_number = self._trace.next_number
            with self._budget.nested():
                self._run_inner(inner, shell, None)
            self._trace.note_wrapper(trap, range(first_number, self._trace.next_number))

    def _block(self, script: Script, statements: list[Node], shell: Shell) -> Outcome:
        assumed_before = shell.after
        proven: frozenset[int] = frozenset()
        outputs = []
        outcome = Outcome()
        for statement in statements:
            if shell.ended_by:
                break
            first_number = self._trace.next_number
            outcome = self._statement(script, statement, shell)
            outputs.append(outcome.output)
            proven = outcome.proven
            if script.is_in_background(statement):
                self._trace.note_background(first_number)
                proven = frozenset()
            if shell.exits_on_error and statement.type != "list":
                shell.assume_success(proven)
        return Outcome("".join(outputs), proven | (shell.after - assumed_before), outcome.succeeds)

    def _statement(self, script: Script, statement: Node, shell: Shell) -> Outcome:
        assumed = shell.after
        proven: frozenset[int] = frozenset()
        outputs = []
        outcome = Outcome()
        failed_before = shell.after_failure_of
        start = self._trace.next_number
        for operator, stages in syntax.pipelines(statement):
            if shell.script_file and operator and outcome.succeeds is not (operator == "&&"):
                if outcome.succeeds is None:
                    self._flow.forget_effects(script, [stage.body for stage in stages if stage.body], shell)
                continue
            shell.after = assumed
            first_number = self._trace.next_number
            if operator == "&&":
                shell.assume_success(proven)
            elif operator == "||":
                shell.after_failure_of = frozenset(range(start, first_number)[-_MOST_FAILURES_KEPT:])
            outcome = self._pipeline(script, stages, shell)
            shell.after_failure_of = failed_before
            if operator != "||":
                outputs.append(outcome.output)
                proven = (shell.after - assumed) | outcome.proven
                continue
            if printed := taints.taints_in(outcome.output):
                outputs.append(UNKNOWN + printed)
            if self._has_exited_since(first_number):
                assumed = assumed | proven  # The script goes on only if the left side succeeded.
            else:
                proven = frozenset()
        shell.after = assumed
        return Outcome("".join(outputs), proven, outcome.succeeds)

    def _has_exited_since(self, number: int) -> bool:
        commands = self._trace.commands
        return len(commands) > number and commands[-1].program in ("exit", "return")

    def _pipeline(self, script: Script, stages: list[Stage], shell: Shell) -> Outcome:
        if len(stages) == 1:
            return self._stage(script, stages[0], shell)
        stdin = shell.stdin
        proven: frozenset[int] = frozenset()
        first_number = self._trace.next_number
        for stage in stages:
            outcome = self._stage(script, stage, shell.child(stdin=stdin))
            stdin = outcome.output
            proven = proven | outcome.proven if shell.pipes_fail else outcome.proven
        if taints.leaves_only_names(self._trace.commands[first_number:]):
            self._trace.note_cut_to_names(first_number)
        return Outcome(stdin or "", proven)

    def _stage(self, script: Script, stage: Stage, shell: Shell) -> Outcome:
        self._budget.spend_steps()
        if stage.body and stage.body.type == "command":
            return self._simple_command(script, stage.body, stage.redirects, shell)
        outer_stdin = shell.stdin
        redirected = self._redirections(script, stage.redirects, shell)
        shell.stdin = redirected.stdin
        first_number = self._trace.next_number
        outcome = Outcome()
        if stage.body:
            with self._budget.nested():
                outcome = self._compound_command(script, stage.body, shell)
        shell.stdin = outer_stdin
        return self._redirect_output(outcome, redirected.files, shell, first_number)

    def _redirect_output(
        self, outcome: Outcome, redirects: tuple[Redirect, ...], shell: Shell, first_number: int
    ) -> Outcome:
        """Record the redirections of a compound command or a function call, as a command without words."""
        if not redirects:
            return outcome
        command = self._trace.add(shell.command(self._trace.next_number, (), redirects))
        self._trace.note_wrapper(command, range(first_number, command.number))
        return Outcome(self._trace.finish(command, outcome.output), outcome.proven, outcome.succeeds)

    def _compound_command(self, script: Script, node: Node, shell: Shell) -> Outcome:
        kind = node.type
        children = node.named_children
        if kind == "subshell":
            return self._block(script, children, shell.child())
        if kind in ("compound_statement", "do_group"):
            return self._block(script, children, shell)
        if kind == "for_statement":
            return self._flow.for_loop(script, node, shell)
        if kind == "while_statement":
            return self._flow.while_loop(script, node, shell)
        if kind == "if_statement":
            return self._flow.conditional(script, node, shell)
        if kind == "case_statement":
            return self._flow.case(script, node, shell)
        if kind == "negated_command":
            assumed = shell.after
            outcome = self._block(script, children, shell)
            shell.after = assumed
            return Outcome(outcome.output, succeeds=conditions.negated(outcome.succeeds))
        if kind == "declaration_command":
            return self._declaration(script, node, shell)
        if kind == "test_command":
            return self._flow.test(script, node, shell)

        expander = self._expander(script, shell)
        if kind == "function_definition":
            shell.functions[expander.as_written(children[0])] = (script, children[1])
        elif kind == "variable_assignment":
            self._assign(script, node, shell)
        elif kind in syntax.WORD_TYPES:
            expander.words(node)  # Its substitutions run.
        else:
            return Outcome(self._flow.output_of_block(script, children, shell))
        return Outcome()

    def _declaration(self, script: Script, node: Node, shell: Shell) -> Outcome:
        expander = self._expander(script, shell)
        children = node.named_children
        builtin = node.children[0].type
        if all(expander.as_written(child).startswith("-") for child in children):  # It lists the variables.
            return self._invoke((builtin, *expander.all_words(children)), shell, Redirections((), shell.stdin))
        output = self._flow.output_of_block(script, children, shell.capturing())
        if builtin == "export":
            names = [expander.as_written(child).partition("=")[0] for child in children]
            shell.export(f"{name}={shell.variables.get(name, UNKNOWN)}" for name in names)
        return Outcome(output)

    def _expander(self, script: Script, shell: Shell) -> Expander:
        return Expander(script, shell.variables, partial(self._substitute, script, shell), self._budget)

    def _substitute(self, script: Script, shell: Shell, node: Node) -> str:
        """Run a command or process substitution, and return the text that takes its place."""
        subshell = shell.child()
        subshell.is_captured |= bool(shell.script_file)
        with self._budget.nested():
            redirected = self._redirections(script, node.children_by_field_name("redirect"), subshell)
            if redirected.files:  # `$(< file)`
                return self._invoke(("cat",), subshell, redirected).output
            output = self._block(script, node.named_children, subshell).output
        if node.type == "command_substitution":
            return output.rstrip("\n")
        return self._trace.add_process_substitution(output)

    def _assign(self, script: Script, assignment: Node, shell: Shell) -> str:
        """Set a variable, and return `NAME=value`."""
        variable, operator, *right_side = assignment.children
        expander = self._expander(script, shell)
        name = expander.as_written(variable)
        value = expander.value(right_side[0]) if right_side else ""
        if operator.type == "+=":
            adds_items = bool(right_side) and right_side[0].type == "array"
            separator = BREAK if adds_items else ""
            value = shell.variables.get(name, "") + separator + value
            self._budget.spend_characters(len(value))
        shell.variables[name] = value
        return f"{name}={value}"

    def _redirections(self, script: Script, nodes: list[Node], shell: Shell) -> Redirections:
        if not nodes:
            return Redirections((), shell.stdin)
        expander = self._expander(script, shell)
        return redirections.resolve(nodes, expander, shell, self._trace, partial(self._read_heredoc, shell))

    def _read_heredoc(self, shell: Shell, index: int) -> str:
        if index >= len(self._heredocs):
            return UNKNOWN
        body, is_quoted = self._heredocs[index]
        return body if is_quoted else expand_heredoc(body, partial(self._evaluate, shell), self._budget)

    def _evaluate(self, shell: Shell, expansion: str) -> str:
        """Return the value that a variable or substitution has between double quotes."""
        subshell = shell.child()
        with self._budget.nested():
            self.run(f'expanded="{expansion}"', subshell)
        return subshell.variables.get("expanded", UNKNOWN)

    def _simple_command(self, script: Script, node: Node, outer_redirects: list[Node], shell: Shell) -> Outcome:
        children = node.named_children
        if children[-1].type == "subshell":  # `time (…)`
            return self._stage(script, Stage(children[-1], outer_redirects), shell)
        words: list[str] = []
        assignments = []
        redirects = []
        expander = self._expander(script, shell)
        for child in children:
            if child.type == "variable_assignment":
                assignments.append(child)
            elif syntax.is_redirect(child):
                redirects.append(child)
            elif words and words[0] in _SETS_VARIABLES:
                words += self._expander(script, shell.capturing()).words(child)
            else:
                words += expander.words(child)
        redirected = self._redirections(script, redirects + outer_redirects, shell)
        # `IFS= read line` must still set `line` in this shell.
        if assignments and words[:1] != ["read"]:
            shell = shell.child()
            shell.export([self._assign(script, assignment, shell) for assignment in assignments])
        return self._invoke((*words, *redirected.arguments), shell, redirected)

    def _invoke(self, words: tuple[str, ...], shell: Shell, redirected: Redirections) -> Outcome:
        """Run the function or program that the expanded words name."""
        if words and words[0] in shell.functions and words[0] not in self._running_functions:
            first_number = self._trace.next_number
            outcome = self._call_function(words, shell, redirected.stdin)
            return self._redirect_output(outcome, redirected.files, shell, first_number)
        command = shell.command(self._trace.next_number, words, redirected.files, redirected.stdin)
        command = self._trace.add(command)
        shell.apply_builtin(command)
        proven = {command.number}
        outputs = []
        for inner in self._run_by(command):
            if command.program == "trap" and not shell.script_file:
                self._traps.append((command, inner, shell))
                continue
            with self._budget.nested():
                outcome = self._run_inner(inner, shell, command.stdin)
            outputs.append(outcome.output)
            proven.update(outcome.proven)
        if command.program == "exec" and outputs and shell.script_file:
            shell.ended_by = "exit"
        self._trace.note_wrapper(command, range(command.number + 1, self._trace.next_number))
        output = "".join(outputs) if outputs else output_of(command, self._trace.files, self._temp, self._budget)
        return Outcome(self._trace.finish(command, output), frozenset(proven), conditions.result_of(command))

    def _run_by(self, command: Command) -> list[InnerCommand]:
        found = inner_commands(command, self._trace.files, self._budget)
        if found or self._project_files is None:
            return found
        found = project_scripts.run_by(command, self._project_files)
        return [inner for inner in found if inner not in self._running_scripts]

    def _run_inner(self, inner: InnerCommand, shell: Shell, stdin: str | None) -> Outcome:
        if not inner.shares_shell:
            shell = shell.child(stdin=stdin if inner.inherits_input else None, cwd=inner.cwd)
            shell.export(inner.settings)
            shell.is_elsewhere |= inner.is_elsewhere
        if inner.script is None:
            return self._invoke(inner.words, shell, Redirections((), shell.stdin))
        if not inner.shares_shell:
            shell.variables["@"] = BREAK.join(inner.words)
        return self._run_project_script(inner, shell) if inner.file else self.run(inner.script, shell)

    def _run_project_script(self, inner: InnerCommand, shell: Shell) -> Outcome:
        outer_file = shell.script_file
        outer_source = shell.variables.get("BASH_SOURCE", UNKNOWN)
        shell.script_file = inner.file
        shell.variables["BASH_SOURCE"] = inner.file
        if not inner.shares_shell:
            shell.variables["0"] = inner.file
        self._running_scripts.append(inner)
        outcome = self.run((inner.script or "").replace("\0", " "), shell)
        self._running_scripts.pop()
        shell.script_file = outer_file
        shell.variables["BASH_SOURCE"] = outer_source
        shell.ended_by = ""
        return outcome

    def _call_function(self, words: tuple[str, ...], shell: Shell, stdin: str | None) -> Outcome:
        name, *arguments = words
        script, body = shell.functions[name]
        outer_arguments = shell.variables.get("@", UNKNOWN)
        outer_stdin = shell.stdin
        shell.variables["@"] = BREAK.join(arguments)
        shell.stdin = stdin
        self._running_functions.append(name)
        with self._budget.nested():
            outcome = self._statement(script, body, shell)
        self._running_functions.pop()
        if shell.ended_by == "return":
            shell.ended_by = ""
            outcome = outcome._replace(succeeds=None)
        shell.variables["@"] = outer_arguments
        shell.stdin = outer_stdin
        return outcome
