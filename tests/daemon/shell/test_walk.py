import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_daemon.checks.activity import ToolCall, analyse
from axiom_daemon.shell.command import for_display


def activity(script):
    return analyse(ToolCall("Bash", {}, script=script), "/p", {"HOME": "/h", "TMPDIR": "/t"})


def runs(script):
    """The arguments of each `x` that the script would run."""
    return [[for_display(word) for word in each.arguments] for each in activity(script).commands if each.program == "x"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("x a\\ b 'c d' \"e\"f $'g\\n' ''", [["a b", "c d", "ef", "g\n", ""]]),
        ("true\n\\x a\\\nb", [["ab"]]),
        ('A=1 ; B="2 3"; x $A/$B/c "$B" ${C:-d} $C', [["1/2", "3/c", "2 3", "d", "…"]]),
        ('L=(a "b c"); L+=(d); x "${L[@]}" ${L[2]}', [["a", "b c", "d", "d"]]),
        (
            "F=a/b.txt; x ${F%.txt} ${F##*/} ~/c '~' a/{b,c} '{d,e}'",
            [["a/b", "b.txt", "/h/c", "~", "a/b", "a/c", "{d,e}"]],
        ),
        ("(cd /a); x $PWD; cd b && x `pwd`; cd -; x $(dirname $PWD/c)", [["/p"], ["/p/b"], ["/p"]]),
        ('f() { x "$2"; shift; x "$@"; }; g() { x never; }; f a b', [["b"], ["b"]]),
        ("f() { f; x; }; f", [[]]),
        (
            "for a in 1 2; do x $a; done; printf '%s\\n' 3 4 | while read -r b; do x $b; done",
            [["1"], ["2"], ["3"], ["4"]],
        ),
        ("echo a b | xargs -n1 x; echo c | xargs -I% x %/d", [["a", "b"], ["c/d"]]),
        ("sudo -u me env A=1 timeout 5 nice -n 2 uv run --with y x a", [["a"]]),
        ("bash -ec 'x \"$1\"' name a; eval x b; echo 'x c' | sh; command -v x", [["a"], ["b"], ["c"]]),
        ("cat <<A; bash <<'B'\nx data $(x a) `x b`\nA\nx c\nB\nx d", [["a"], ["b"], ["c"], ["d"]]),
        ("cat <<-'A' | sh\n\tx a\n\tA\necho $((1<<2)) '<<B' # <<C it's\nx b", [["a"], ["b"]]),
        ("cat > s.sh <<'E'\nx a\nE\nchmod +x s.sh && ./s.sh", [["a"]]),
        ("echo x a > s.sh; echo x b | tee -a s.sh; sh s.sh", [["a"], ["b"]]),
        ("x é{a,ü} '<<' $((1 << 2))", [["éa", "éü", "<<", "…"]]),
        ("x > f a 2>&1; time (x b); echo $; x c", [["a"], ["b"], ["c"]]),
        ("if [[ -n $(x a) ]]; then x b; else x c; fi; case y in y) x d ;; esac", [["a"], ["b"], ["c"], ["d"]]),
        ('python -c \'import os; s = "os.system(\\"x no\\")"; os.system("x a")\'', [["a"]]),
        ("x a\nif then ((( fi\nx b", [["a"], ["b"]]),
    ],
)
def test_words_are_expanded_as_bash_would(script, expected):
    assert runs(script) == expected


@pytest.mark.parametrize(
    ("script", "is_proven"),
    [
        ("x", True),
        ("cd a && uv run x && echo ok", True),
        ("x > log 2>&1", True),
        ("set -o pipefail; x | tail", True),
        ("set -e; x; echo ok", True),
        ("x || exit 1; echo ok", True),
        ("x | tail", False),
        ("x || true", False),
        ("x; echo ok", False),
        ("x &", False),
        ("! x", False),
        ("true || x", False),
        ("echo $(x)", False),
        ("if x; then echo ok; fi", False),
    ],
)
def test_a_scripts_success_proves_a_commands_only_when_nothing_masks_it(script, is_proven):
    found = activity(script)
    assert any(each.program == "x" and each.number in found.proven for each in found.commands) is is_proven


PIECES = [
    "x",
    "rm -r",
    "git",
    "push",
    "find",
    "-exec",
    "xargs",
    "bash -c",
    "sed -i",
    "cp",
    "tar",
    "for a in",
    "do",
    "done",
    "f()",
]
PIECES += [
    "while",
    "read",
    "if",
    "then",
    "fi",
    "<<E",
    "E",
    "$(",
    "${",
    "$a",
    "a=",
    "[",
    "]",
    "é",
    *"'\"`\\(){};&|<>#~*-\n ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", " "]))
@settings(max_examples=2000)
def test_no_text_makes_the_analysis_fail(pieces, glue):
    found = activity(glue.join(pieces))
    assert [each.number for each in found.commands] == list(range(len(found.commands)))
