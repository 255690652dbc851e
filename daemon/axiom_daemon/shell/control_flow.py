"""Loops, conditionals and tests.

Every branch is taken, and a loop runs once for each value of its list. A project's script has branches for other uses
too, so there commands are taken to succeed, and a branch is taken only if its test surely holds.
"""

import re
from collections.abc import Callable

from tree_sitter import Node

from axiom_daemon.shell import conditions, syntax
from axiom_daemon.shell.command import UNKNOWN
from axiom_daemon.shell.expansion import BREAK, Expander
from axiom_daemon.shell.state import Outcome, Shell
from axiom_daemon.shell.syntax import Script
from axiom_daemon.shell.trace import Trace

_CHANGES_STATE = re.compile(r"(?<![\w$-])(?:cd|pushd|popd)\b|(?<![\w$-])([A-Za-z_]\w*+)\+?=")


class ControlFlow:
    """Runs compound commands with a walker's `block`, `statement` and `expander`. Any method may raise TooComplex."""

    def __init__(
        self,
        trace: Trace,
        block: Callable[[Script, list[Node], Shell], Outcome],
        statement: Callable[[Script, Node, Shell], Outcome],
        expander: Callable[[Script, Shell], Expander],
    ) -> None:
        self._trace = trace
        self._budget = trace.budget
        self._block = block
        self._statement = statement
        self._expander = expander

    def for_loop(self, script: Script, node: Node, shell: Shell) -> Outcome:
        variable, *_, body = node.named_children
        expander = self._expander(script, shell)
        name = expander.as_written(variable)
        values = expander.all_words(node.children_by_field_name("value"))
        if not values:
            arguments = shell.variables.get("@", UNKNOWN)
            self._budget.spend_characters(len(arguments))
            values = arguments.split(BREAK)
        assumed = shell.after
        outputs = []
        for value in dict.fromkeys(values):
            shell.variables[name] = value
            outputs.append(self._block(script, [body], shell).output)
            shell.end_round_of_loop()
        shell.after = assumed
        return Outcome("".join(outputs))

    def while_loop(self, script: Script, node: Node, shell: Shell) -> Outcome:
        """Run `while read` once for each line of its input, and any other loop once."""
        condition = self._expander(script, shell).as_written(node.named_children[0])
        inputs = [shell.stdin]
        if "read" in condition:
            text = shell.stdin or UNKNOWN
            self._budget.spend_characters(len(text))
            inputs = list(dict.fromkeys(text.splitlines()))
        assumed = shell.after
        outputs = []
        for stdin in inputs:
            shell.stdin = stdin
            outputs.append(self._block(script, node.named_children, shell).output)
            shell.end_round_of_loop()
        shell.after = assumed
        return Outcome("".join(outputs))

    def conditional(self, script: Script, node: Node, shell: Shell) -> Outcome:
        if shell.script_file:
            return self._sure_branch(script, node, shell)
        tests = set(node.children_by_field_name("condition"))
        assumed = shell.after
        outputs = []
        for child in node.named_children:
            if child.type in ("elif_clause", "else_clause"):
                shell.after = assumed
            outcome = self._statement(script, child, shell)
            if child in tests:
                shell.assume_success(outcome.proven)
            outputs.append(outcome.output)
        shell.after = assumed
        return Outcome("".join(outputs))

    def _sure_branch(self, script: Script, node: Node, shell: Shell) -> Outcome:
        """Run the branch of an `if` that is sure to be taken, if there is one."""
        alternatives = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        for clause in (node, *alternatives):
            test, body = syntax.test_and_body(clause)
            succeeds = self._block(script, test, shell).succeeds
            if succeeds:
                return Outcome(self.output_of_block(script, body, shell))
            if succeeds is None:
                self.forget_effects(script, [node], shell)
                break
        return Outcome()

    def case(self, script: Script, node: Node, shell: Shell) -> Outcome:
        """Run every item of a `case` or, in a project's script, the one that is sure to be taken."""
        if not shell.script_file:
            return Outcome(self.output_of_block(script, node.named_children, shell))
        expander = self._expander(script, shell)
        subject, *items = node.named_children
        value = expander.value(subject)
        for item in items:
            patterns = item.children_by_field_name("value")
            results = [conditions.holds([value, "=", expander.value(pattern)], shell.cwd) for pattern in patterns]
            if any(results):
                return Outcome(self.output_of_block(script, item.named_children[len(patterns) :], shell))
            if None in results:
                self.forget_effects(script, items, shell)
                break
        return Outcome()

    def forget_effects(self, script: Script, statements: list[Node], shell: Shell) -> None:
        """Make unknown the folder and the variables that some statements, which may or may not run, would change."""
        expander = self._expander(script, shell)
        for statement in statements:
            for assigned in _CHANGES_STATE.findall(expander.as_written(statement)):
                shell.variables[assigned or "PWD"] = UNKNOWN

    def test(self, script: Script, node: Node, shell: Shell) -> Outcome:
        expander = self._expander(script, shell)
        tokens: list[str] = []
        words = []
        last_end = 0
        for token in syntax.tokens_in(node, self._budget):
            is_word = token.type in syntax.WORD_TYPES
            expanded = expander.words(token) if is_word else [expander.as_written(token)]
            words += expanded if is_word else []
            # The grammar takes `--help` for an operator and a word.
            start = tokens.pop() if tokens and token.start_byte == last_end else ""
            tokens.append(start + " ".join(expanded))
            last_end = token.end_byte
        self._trace.add(shell.command(self._trace.next_number, ("test", *words)))
        return Outcome(succeeds=conditions.holds(tokens, shell.cwd) if shell.script_file else None)

    def output_of_block(self, script: Script, statements: list[Node], shell: Shell) -> str:
        """Run statements whose success nothing later can count on."""
        assumed = shell.after
        output = self._block(script, statements, shell).output
        shell.after = assumed
        return output
