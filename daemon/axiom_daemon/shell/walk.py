"""Following a script in order, to list the commands that it could run.

Every branch is taken and every `cd` succeeds. A loop runs once for each value of its list.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from axiom_daemon.shell import gitcall, options, syntax
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import DOWNLOADED, UNKNOWN, Command, Redirect, TooComplex, absolute
from axiom_daemon.shell.expansion import BREAK, Expander
from axiom_daemon.shell.normalise import HEREDOC_PATH, Heredoc, Normaliser
from axiom_daemon.shell.outputs import output_of
from axiom_daemon.shell.state import Shell
from axiom_daemon.shell.syntax import Script, Stage
from axiom_daemon.shell.wrappers import inner_commands

# Well inside Python's own limit, and far beyond any script that a person or an agent writes.
_MAX_DEPTH = 48
_HEREDOC_EXPANSION = re.compile(
    r"\\[$`\\]|\$\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)|`[^`]*+`|\$\{[^}\n]*+\}|\$[A-Za-z_]\w*"
)
_SETS_VARIABLES = ("export", "declare", "env", "eval", "source", ".")


class Outcome(NamedTuple):
    output: str = ""
    proven: frozenset[int] = frozenset()
    """The commands that have succeeded, if this has."""


class Walker:
    def __init__(self, budget: Budget, temp: str) -> None:
        self.commands: list[Command] = []
        self.files: dict[str, str] = {}
        self._budget, self._temp = budget, temp
        self._heredocs: list[Heredoc] = []
        self._branches: dict[str, str] = {}
        self._calling: list[str] = []
        self._depth = 0

    def run(self, text: str, shell: Shell) -> Outcome:
        """Add the script's commands to `commands`. Raises TooComplex, leaving those found so far."""
        scripts = syntax.parse(Normaliser(text, self._heredocs, self._budget).run(), self._budget)
        outcomes = [self._block(script, script.root.named_children, shell) for script in scripts]
        return outcomes[0] if len(outcomes) == 1 else Outcome(UNKNOWN)

    def _nested(self, step: Callable[[], Outcome]) -> Outcome:
        self._budget.spend_steps()
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise TooComplex
        outcome = step()
        self._depth -= 1
        return outcome

    def _block(self, script: Script, nodes: list[Node], shell: Shell) -> Outcome:
        outputs: list[str] = []
        before, proven = shell.after, frozenset[int]()
        for node in nodes:
            outcome = self._statement(script, node, shell)
            outputs.append(outcome.output)
            proven = (
                frozenset()
                if script.source[node.end_byte : node.end_byte + 2].strip().startswith(b"&")
                else outcome.proven
            )
            if shell.exits_on_error and node.type != "list":
                shell.succeeded(proven)
        return Outcome("".join(outputs), proven | (shell.after - before))

    def _statement(self, script: Script, node: Node, shell: Shell) -> Outcome:
        before, proven, outputs = shell.after, frozenset[int](), []
        for operator, stages in syntax.pipelines(node):
            shell.after = before
            if operator == "&&":
                shell.succeeded(proven)
            first = len(self.commands)
            outcome = self._pipeline(script, stages, shell)
            if operator != "||":
                outputs.append(outcome.output)
                proven = (shell.after - before) | outcome.proven
            elif len(self.commands) > first and self.commands[-1].program in ("exit", "return"):
                before |= proven  # The script goes on only if the left side succeeded.
            else:
                proven = frozenset()
        shell.after = before
        return Outcome("".join(outputs), proven)

    def _pipeline(self, script: Script, stages: list[Stage], shell: Shell) -> Outcome:
        if len(stages) == 1:
            return self._stage(script, stages[0], shell)
        outcome = Outcome()
        for index, stage in enumerate(stages):
            child = shell.child(stdin=outcome.output if index else shell.stdin)
            output, proven = self._stage(script, stage, child)
            outcome = Outcome(output, proven | outcome.proven if shell.pipes_fail else proven)
        return outcome

    def _stage(self, script: Script, stage: Stage, shell: Shell) -> Outcome:
        self._budget.spend_steps()
        body = stage.body
        if body and body.type == "command":
            return self._simple(script, body, stage.redirects, shell)
        outer = shell.stdin
        redirects, shell.stdin, _ = self._redirects(script, stage.redirects, shell)
        outcome = self._nested(lambda: self._compound(script, body, shell)) if body else Outcome()
        shell.stdin = outer
        return self._redirected(outcome, redirects, shell)

    def _redirected(self, outcome: Outcome, redirects: tuple[Redirect, ...], shell: Shell) -> Outcome:
        if not redirects:
            return outcome
        command = replace(shell.command(len(self.commands), (), redirects), output=outcome.output)
        self.commands.append(command)
        return outcome._replace(output=self._deliver(command))

    def _compound(self, script: Script, node: Node, shell: Shell) -> Outcome:
        kind, children = node.type, node.named_children
        if kind == "subshell":
            return self._block(script, children, shell.child())
        if kind in ("compound_statement", "do_group"):
            return self._block(script, children, shell)
        if kind == "function_definition":
            shell.functions[script.text(children[0])] = script, children[1]
        elif kind == "variable_assignment":
            self._assign(script, node, shell)
        elif kind in ("for_statement", "while_statement"):
            return self._loop(script, node, shell)
        elif kind == "if_statement":
            return self._conditional(script, node, shell)
        elif kind == "test_command":
            words = [word for leaf in _words_in(node) for word in self._expander(script, shell).words(leaf)]
            self.commands.append(shell.command(len(self.commands), ("test", *words)))
        elif kind in _WORDS:
            self._expander(script, shell).words(node)
        else:
            inner = shell.capturing() if kind == "declaration_command" else shell
            before = inner.after
            output = self._block(script, children, inner).output
            inner.after = before
            return Outcome(output)
        return Outcome()

    def _loop(self, script: Script, node: Node, shell: Shell) -> Outcome:
        head, *_, body = node.named_children
        before, outputs = shell.after, []
        if node.type == "for_statement":
            values = [
                word
                for each in node.children_by_field_name("value")
                for word in self._expander(script, shell).words(each)
            ]
            for value in dict.fromkeys(values or shell.variables.get("@", UNKNOWN).split(BREAK)):
                shell.variables[script.text(head)] = value
                outputs.append(self._block(script, [body], shell).output)
        else:
            for line in (
                dict.fromkeys((shell.stdin or UNKNOWN).splitlines()) if "read" in script.text(head) else [shell.stdin]
            ):
                shell.stdin = line
                outputs.append(self._block(script, node.named_children, shell).output)
        shell.after = before
        return Outcome("".join(outputs))

    def _conditional(self, script: Script, node: Node, shell: Shell) -> Outcome:
        before, outputs = shell.after, []
        conditions = [each for each in node.children_by_field_name("condition") if each.is_named]
        for child in node.named_children:
            if child.type in ("elif_clause", "else_clause"):
                shell.after = before
            outcome = self._statement(script, child, shell)
            if child in conditions:
                shell.succeeded(outcome.proven)
            outputs.append(outcome.output)
        shell.after = before
        return Outcome("".join(outputs))

    def _expander(self, script: Script, shell: Shell) -> Expander:
        def substitute(node: Node) -> str:
            child = shell.child()
            redirects, stdin, _ = self._redirects(script, node.children_by_field_name("redirect"), child)
            if redirects:  # `$(< file)`
                return self._invoke(("cat",), child, redirects, stdin).output
            output = self._nested(lambda: self._block(script, node.named_children, child)).output
            if node.type == "command_substitution":
                return output.rstrip("\n")
            self.files[path := f"/dev/fd/{len(self.files) + 10}"] = output
            return path

        return Expander(script, shell.variables, substitute, self._budget)

    def _assign(self, script: Script, node: Node, shell: Shell) -> None:
        name, operator, *rest = node.children
        value = self._expander(script, shell).value(rest[0]) if rest else ""
        if operator.type == "+=":
            value = (
                shell.variables.get(script.text(name), "") + BREAK * (bool(rest) and rest[0].type == "array") + value
            )
        shell.variables[script.text(name)] = value

    def _redirects(
        self, script: Script, nodes: list[Node], shell: Shell
    ) -> tuple[tuple[Redirect, ...], str | None, list[str]]:
        """The files opened, the resulting standard input, and any arguments that were written after a redirection."""
        redirects, stdin, arguments = [], shell.stdin, []
        for node in nodes:
            operator = next(child.type for child in node.children if not child.is_named)
            targets = [child for child in node.named_children if child.type != "file_descriptor"]
            target, *more = [word for each in targets for word in self._expander(script, shell).words(each)] or [""]
            arguments += more
            if operator == "<<<":
                stdin = " ".join([target, *more]) + "\n"
            elif target.startswith(HEREDOC_PATH) and (index := target.removeprefix(HEREDOC_PATH)).isdecimal():
                stdin = self._heredoc(int(index), shell)
            elif operator == "<":
                stdin = self.files.get(path := absolute(shell.cwd, target), UNKNOWN)
                redirects.append(Redirect("<", path))
            elif target and not (operator.endswith("&") and (target.isdigit() or target == "-")):
                is_stderr = script.text(node).startswith("2") and target == "/dev/null"
                redirects += [Redirect(">>" if ">>" in operator else ">", absolute(shell.cwd, target))] * (
                    not is_stderr
                )
        return tuple(redirects), stdin, arguments

    def _heredoc(self, index: int, shell: Shell) -> str:
        body, is_quoted = self._heredocs[index] if index < len(self._heredocs) else Heredoc(UNKNOWN, True)

        def expand(match: re.Match[str]) -> str:
            if match[0][0] == "\\":
                return match[0][1]
            child = shell.child()
            self._nested(lambda: self.run(f'expanded="{match[0]}"', child))
            return child.variables.get("expanded", UNKNOWN)

        return body if is_quoted else _HEREDOC_EXPANSION.sub(expand, body)

    def _simple(self, script: Script, node: Node, outer_redirects: list[Node], shell: Shell) -> Outcome:
        children = node.named_children
        if children[-1].type == "subshell":  # `time (…)`
            return self._stage(script, Stage(children[-1], outer_redirects), shell)
        words: list[str] = []
        assignments = [child for child in children if child.type == "variable_assignment"]
        for child in children:
            if child.type != "variable_assignment" and not child.type.endswith("_redirect"):
                self._budget.spend_steps()
                is_captured = bool(words) and words[0] in _SETS_VARIABLES
                words += self._expander(script, shell.capturing() if is_captured else shell).words(child)
        own = [child for child in children if child.type.endswith("_redirect")]
        redirects, stdin, more = self._redirects(script, own + outer_redirects, shell)
        if assignments and words[:1] != ["read"]:
            shell = shell.child()
            for assignment in assignments:
                self._assign(script, assignment, shell)
        return self._invoke((*words, *more), shell, redirects, stdin)

    def _invoke(
        self, words: tuple[str, ...], shell: Shell, redirects: tuple[Redirect, ...], stdin: str | None
    ) -> Outcome:
        if words and words[0] in shell.functions and words[0] not in self._calling:
            return self._redirected(self._call(words, shell, stdin), redirects, shell)
        self._budget.spend_steps(len(words))
        self._budget.spend_characters(sum(map(len, words)) + len(stdin or ""))
        number = len(self.commands)
        command = self._with_branch(replace(shell.command(number, words, redirects), stdin=stdin))
        self.commands.append(command)
        shell.apply_builtin(command)
        outcomes = []
        for inner in inner_commands(command, self.files, self._budget):
            child = (
                shell
                if inner.shares_shell
                else shell.child(stdin=stdin if inner.inherits_input else None, cwd=inner.cwd)
            )
            if inner.script is None:
                outcomes.append(self._nested(partial(self._invoke, inner.words, child, (), child.stdin)))
                continue
            if not inner.shares_shell:
                child.variables["@"] = BREAK.join(inner.words)
            outcomes.append(self._nested(partial(self.run, inner.script, child)))
        output = "".join(each.output for each in outcomes) if outcomes else output_of(command, self.files, self._temp)
        self.commands[number] = command = replace(command, output=output)
        return Outcome(self._deliver(command), frozenset({number}).union(*(each.proven for each in outcomes)))

    def _call(self, words: tuple[str, ...], shell: Shell, stdin: str | None) -> Outcome:
        script, body = shell.functions[words[0]]
        outer = shell.variables.get("@", UNKNOWN), shell.stdin
        shell.variables["@"], shell.stdin = BREAK.join(words[1:]), stdin
        self._calling.append(words[0])
        outcome = self._nested(lambda: self._statement(script, body, shell))
        self._calling.pop()
        shell.variables["@"], shell.stdin = outer
        return outcome

    def _with_branch(self, command: Command) -> Command:
        """A switch of branch outlasts the subshell that made it, so it is kept here and not in the shell."""
        call = gitcall.read(command)
        if call is None or (not self._branches and call.subcommand not in ("checkout", "switch", "branch")):
            return command
        root = call.repository.root if call.repository else call.folder
        before = self._branches.get(root)
        if (after := gitcall.branch_after(call)) is not None:
            goes_back = call.arguments[-1] == "-" and f"{root}\0" in self._branches
            after = self._branches[f"{root}\0"] if goes_back else after
            self._branches |= {root: after, f"{root}\0": gitcall.branch_at(call, before)}
        return replace(command, branch=before)

    def _deliver(self, command: Command) -> str:
        """Note what the command's output leaves in files, and return what still reaches standard output."""
        written = [redirect for redirect in command.redirects if redirect.operator != "<"]
        copies = options.parse(command.arguments).operands if command.program == "tee" else []
        # A download that is saved can be looked at before it is run.
        text = command.output.replace(DOWNLOADED, UNKNOWN) if written or copies else ""
        for operator, path in [
            *((each.operator, each.path) for each in written),
            *((">", command.path(c)) for c in copies),
        ]:
            self.files[path] = self.files.get(path, "") * (operator == ">>") + text
        return "" if written else command.output


_WORDS = (
    "word",
    "string",
    "raw_string",
    "concatenation",
    "expansion",
    "command_substitution",
    "number",
    "variable_name",
)


def _words_in(node: Node) -> list[Node]:
    found, waiting = [], [node]
    while waiting:
        item = waiting.pop()
        if item.type in _WORDS:
            found.append(item)
        else:
            waiting += reversed(item.named_children)
    return found
