import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_client.protocol.sessions import Handoff
from axiom_daemon.capture import cues
from axiom_daemon.sessions import handoffs

TASK = "Add retries to the webhook sender."
REPLIES = """
yes, go on | y | ok | Thanks! | thank you very much, that's great | continue | please continue where you left off
try again | try that again please | do 2 | 1 and 3 | option B | go with the second option please | looks good, commit it
LGTM, commit and push it | sounds good to me, go ahead and do that | yes please do all of them | keep going, you're doing great
👍 | perfect, open a PR | run the tests again | no | hmm, it still doesn't work | let's go with your recommendation
Continue from where you left off. | @agent Continue: "Continue to iterate?" | System: Please continue. | Implement the plan.
/compact | [Image #1] | sí, continúa por favor | ja, mach weiter bitte | oui, vas-y merci | да, продолжай пожалуйста
好的，继续吧 | はい、続けてください | 네 계속해 주세요 | yesss go for it | are you done yet?
sure thing | that's fine, proceed with the implementation | whatever you think is best | contnue | I agree with you
wonderful, thank you | try it once more | 確認しました、進めてください
"""
FOLLOW_UPS = """
yes, and add jitter | also log each attempt | ok but cap it at 5 | no, use a queue instead | make it configurable
looks good, but don't push | do 2, but keep the old endpoint | why did that fail? | update the README too
go ahead, and name the flag --retries | sí, y añade un test | 好的，另外加上日志 | actually, three attempts
one more thing: log the status | you forgot the changelog | use httpx rather than requests | what about timeouts?
keep the old name for now | the test you added is flaky
"""
TASKS = """
fix the login bug | fix CI | add dark mode | fix the tests | bump lodash | Continue the migration to Postgres
thanks! now fix the login bug | 修复登录错误 | ログインのバグを直して | исправь вход | arregla el login | 로그인 버그 수정
Go module proxy is failing in CI | review PR 12 | /review 12 | Write a parser for dates, and test it
No results are shown on the search page | fix #42
"""


def cases(text):
    return [case for line in text.strip().splitlines() for case in line.split(" | ")]


def after(*prompts):
    handoff = Handoff(session="s", host="claude", root="/", started="")
    for prompt in prompts:
        handoffs.note_prompt(handoff, prompt)
    return handoff


def current_task(*prompts):
    handoff = after(*prompts)
    return handoff.last_request or handoff.task


@pytest.mark.parametrize(
    ("prompts", "expected"),
    [(REPLIES, TASK), (FOLLOW_UPS, f"{TASK} Then: {{}}"), (TASKS, "{}")],
    ids=["a reply keeps it", "a follow-up adds to it", "a new task replaces it"],
)
def test_what_a_prompt_does_to_the_task(prompts, expected):
    assert [prompt for prompt in cases(prompts) if current_task(TASK, prompt) != expected.format(prompt)] == []


def test_a_greeting_is_not_the_task_and_a_short_task_outlasts_a_longer_reply():
    handoff = after("hello there", "fix CI", "yes, go ahead and do that")
    assert (handoff.task, handoff.last_request) == ("fix CI", "")


def test_many_follow_ups_leave_the_task_and_the_latest_ones():
    task = current_task(TASK + " More detail." * 80, *(f"also handle status {code}" for code in range(400, 440)))
    assert task.startswith(TASK)
    assert task.endswith("status 438 Then: also handle status 439")
    assert len(task.encode()) <= 600


def test_the_auditor_takes_no_choice_from_a_menu_for_a_decision():
    typed = "Okay, let's go with the second option. Let's go with Postgres. From now on, commit it."
    assert [sentence for _, sentence in cues.statements(typed)] == [
        "Let's go with Postgres.",
        "From now on, commit it.",
    ]


@given(st.lists(st.sampled_from(["ok", "now", "go for it", "好", "x", "-", "'", ",", ". ", " ", "\n", "\ufe0f", "\0"])))
def test_any_prompt_is_taken(pieces):
    assert after(TASK, "".join(pieces)).task.startswith(TASK)
