"""What a script has done so far. Unlike a shell's variables, none of this ends with a subshell."""

from msgspec.structs import replace

from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.budget import Budget, TooComplex
from axiom_daemon.shell.command import DOWNLOADED, UNKNOWN, Command, Redirect

_MAX_COMMANDS = 2000
_FIRST_FREE_DESCRIPTOR = 10
_TERMINAL = ("/dev/stdout", "/dev/stderr", "/dev/tty")


class Trace:
    """The commands that a script has run, the files that it has written and the branches that it has switched to."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.commands: list[Command] = []
        self.files: dict[str, str] = {}
        """The text of each file and process substitution, by its path."""
        self._branches: dict[str, str] = {}
        self._previous_branches: dict[str, str] = {}

    @property
    def next_number(self) -> int:
        return len(self.commands)

    def add(self, command: Command) -> Command:
        """Add a command, and return it with the branch that it runs on. Raises TooComplex or GitError."""
        if len(self.commands) == _MAX_COMMANDS:
            raise TooComplex
        self._pay_for(command.words, command.cwd)
        self.budget.spend_characters(len(command.stdin or ""))
        if call := gitcall.read(command):
            self.budget.spend_on_path(call.folder)
            self.budget.spend_characters(len(call.folder) * len(call.arguments))
            command = replace(command, branch=self._follow_branch(call))
        self.commands.append(command)
        return command

    def finish(self, command: Command, output: str) -> str:
        """Note an added command's output, and return the part that reaches standard output. Raises TooComplex."""
        self.commands[command.number] = replace(command, output=output)
        self.budget.spend_characters(len(output))
        redirects = [redirect for redirect in command.redirects if redirect.operator != "<"]
        for redirect in redirects + _copies_by_tee(command):
            self._write(redirect, UNKNOWN if redirect.is_for_errors else output)
        is_diverted = any(not redirect.is_for_errors and redirect.path not in _TERMINAL for redirect in redirects)
        return "" if is_diverted else output

    def note_wrapper(self, wrapper: Command, numbers: range) -> None:
        """Note that these commands run within another, unless they run within one that is nearer."""
        for number in numbers:
            if self.commands[number].wrapper is None:
                self.commands[number] = replace(self.commands[number], wrapper=wrapper.number)

    def note_background(self, first_number: int) -> None:
        """Note that the commands from this one on were put in the background."""
        for number in range(first_number, self.next_number):
            self.commands[number] = replace(self.commands[number], is_in_background=True)

    def note_cut_to_names(self, first_number: int) -> None:
        """Note that the commands from this one on are a pipeline that shows only variables' names."""
        for number in range(first_number, self.next_number):
            self.commands[number] = replace(self.commands[number], is_cut_to_names=True)

    def add_process_substitution(self, output: str) -> str:
        """Keep the output of a `<(…)`, and return the path that stands for it."""
        path = f"/dev/fd/{_FIRST_FREE_DESCRIPTOR + len(self.files)}"
        self.files[path] = output
        return path

    def _pay_for(self, words: tuple[str, ...], cwd: str) -> None:
        self.budget.spend_steps(len(words))
        # Any word may be made into an absolute path.
        self.budget.spend_characters(sum(map(len, words)) + len(cwd) * len(words))

    def _write(self, redirect: Redirect, output: str) -> None:
        # A download that is saved can be looked at before it is run.
        text = output.replace(DOWNLOADED, UNKNOWN)
        if redirect.operator == ">>":
            text = self.files.get(redirect.path, "") + text
        self.budget.spend_characters(len(text))
        self.files[redirect.path] = text

    def _follow_branch(self, call: gitcall.GitCall) -> str | None:
        """Note any switch of branch. Return the branch that the script had switched to before, in that checkout."""
        if not self._branches and call.subcommand not in ("checkout", "switch", "branch"):
            return None
        repository = call.repository
        root = repository.root if repository else call.folder
        before = self._branches.get(root)
        after = gitcall.branch_after(call)
        if after is not None:
            if call.arguments[-1] == "-":
                after = self._previous_branches.get(root, after)
            self._previous_branches[root] = gitcall.branch_at(call, before)
            self._branches[root] = after
        return before


def _copies_by_tee(command: Command) -> list[Redirect]:
    if command.program != "tee":
        return []
    parsed = options.parse(command.arguments)
    operator = ">>" if parsed.has("-a --append") else ">"
    return [Redirect(operator, command.path(name)) for name in parsed.operands]
