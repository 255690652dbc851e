import tomllib

import pytest
import tomlkit
from hypothesis import given, settings

from axiom_daemon.records.ids import random_id
from axiom_daemon.secrets import has_secret, redact, redact_all
from tests.support.keys import KEYS
from tests.support.pasted import FORMS, invent, paste, randoms, traces_in
from tests.support.sandbox import DATA

HARMLESS = (DATA / "secrets/harmless.txt").read_text().splitlines()


@settings(max_examples=30)
@given(randoms)
def test_a_secret_in_any_form_is_redacted_once_and_for_all(random):
    for form in FORMS:
        text, secret = invent(form, random)
        redacted = redact(f"Try this: {text}\nIt worked.")
        assert traces_in(redacted.encode(), [secret]) == [], redacted
        assert redacted.startswith("Try this: ")
        assert redacted.endswith("\nIt worked.")
        assert redact(redacted) == redacted


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Authorization: Bearer q7Lm2Zr9Tx4Vb8Nc", "Authorization: Bearer [redacted]"),
        ("Set MAILER_KEY=9fQ2xLr7Tz41VbN8, then retry.", "Set MAILER_KEY=[redacted], then retry."),
        ("(DB_PASSWORD=Tr0ut-Lantern-88)", "(DB_PASSWORD=[redacted])"),
        ("DB_PASSWORD=swordfish make test", "DB_PASSWORD=[redacted] make test"),
        ("DB_PASSWORD='plum anvil otter quince'", "DB_PASSWORD='[redacted]'"),
        ("DB_PASSWORD=Tr0ut-Lan…", "DB_PASSWORD=[redacted]…"),
        ("password: plum-anvil-otter", "password: [redacted]"),
        ("password: p@ss&w0rd;x(9", "password: [redacted]"),
        ("password: kT9(x!Qm2{vL}7<b", "password: [redacted]"),
        ("DB_PASSWORD='$xQ7[r2*Zk.+9w'", "DB_PASSWORD='[redacted]'"),
        ('tool --password="s3cr3t plum!"', 'tool --password="[redacted]"'),
        ("tool --password swordfish -v", "tool --password [redacted] -v"),
        ("Run tool --password dragons to log in", "Run tool --password [redacted] to log in"),
        ("Give sshpass -p swordfish the host", "Give sshpass -p [redacted] the host"),
        ("host=db user=ops password=swordfish", "host=db user=ops password=[redacted]"),
        ('The password is "swordfish".', 'The password is "[redacted]".'),
        ("Authorization: Bearer abc.def123.ghi456jk", "Authorization: Bearer [redacted]"),
        ("The password is hunter2.", "The password is [redacted]."),
        ("curl -u ops:Gr4vel-Otter-61 localhost", "curl -u ops:[redacted] localhost"),
        ("mysql -pW1llow-Anvil-27 shop", "mysql -p[redacted] shop"),
        ("sshpass -p 48151623 ssh -p 2222 box", "sshpass -p [redacted] ssh -p 2222 box"),
        ("/a?access_token=5d41402abc4b2a76b9719d91&page=2", "/a?access_token=[redacted]&page=2"),
        ("Uid=sa;Password=Otter#61;User Id=x", "Uid=sa;Password=[redacted];User Id=x"),
        ("API_KEY=7c9e6679-7425-40de-944b-e07fc1f90ae7", "API_KEY=[redacted]"),
        ("key: none password=Otter-61x", "key: none password=[redacted]"),
        (f"API_KEY={'q7Lm2Zr9' * 900} ok", "API_KEY=[redacted] ok"),
    ],
    ids=lambda text: text[:30],
)
def test_only_the_secret_goes(text, redacted):
    assert redact(text) == redacted


def test_at_most_two_of_200_harmless_look_alikes_are_redacted():
    assert len(set(HARMLESS)) == 200
    changed = [redact(line) for line in HARMLESS if redact(line) != line]
    assert len(changed) <= 2, changed


@pytest.mark.parametrize(
    "text",
    [
        "arn:aws:secretsmanager:eu-west-1:111122223333:secret:shop-db-3QNDmM",
        '"Shop::Billing::ApiKey": "48205d4ffd7feba3"',
        "--idempotency-token 7c9e6679-7425-40de-944b-e07fc1f90ae7",
        "e.keys={privateKey:c.rsa.make(e.n,e.p1,h.q2)}",
        'user_pass = "%s:%s" % (user, password)',
        "connect(arn=arn, passphrase=passphrase)",
        '"encryptionKey": "arn:aws:kms:eu-west-1:111122223333:key/a1b2c3d4-56eF"',
        "private_key: ed25519.Ed25519PrivateKey",
    ],
)
def test_names_of_resources_and_minified_code_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "--password requires a value",
        "Never pass --password directly.",
        "Prefer --password-stdin over --password everywhere",
        "redis-cli -a leaks the password to ps",
        "sshpass -p exposes it",
        "Use ldapsearch -w only in tests",
        "Use redis-cli AUTH instead",
        "find /var/lib/mysql -path '*.ibd' -print",
        "docker compose up mysql && pytest -pxdist",
    ],
)
def test_prose_about_an_option_and_other_programs_options_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("record_id", ["fxc9m2pw", "bcdf7pwd", "rotate-token", "no-secret"])
def test_a_records_key_is_no_secret_whatever_its_id_reads_as(record_id):
    key = f"{record_id}:9f86d081884c7d65"
    payload = {"shown": [key, key], "key": key}
    assert not has_secret(payload)
    assert redact_all(payload | {"text": f"curl -H {key}"}) == payload | {"text": f"curl -H {record_id}:[redacted]"}


def test_no_new_id_hides_the_word_after_it():
    text = "\n".join(f"Replaces {random_id()} PostgreSQL15 stays" for _ in range(30_000))
    assert not has_secret(text)


def test_redacted_toml_is_still_toml():
    texts = [paste(form, "q7Lm2Zr9Tx4Vb8NcW3hK5dFs", "Tr0ut-Lantern-88").text for form in FORMS]
    redacted = tomllib.loads(redact(tomlkit.dumps({"stops": texts})))["stops"]
    assert len(redacted) == len(texts)


@pytest.mark.parametrize(
    "unit",
    [
        f"-----BEGIN PRIVATE KEY-----a: {KEYS['Slack token']} ",
        f"a.{KEYS['Firecrawl key']}.",
        "password=",
        'token="',
        "curl mysql ",
        "Cookie: a=",
        "https://a/hooks/",
        "eyJa-",
        f"token={'ab' * 70}q ",
    ],
    ids=lambda unit: unit[:12],
)
def test_a_long_hostile_text_is_searched_to_its_end(unit):
    redacted = redact(f"{unit * 3000}\nThe end. DB_PASSWORD=Tr0ut-Lantern-88 is all.")
    assert redacted.endswith("\nThe end. DB_PASSWORD=[redacted] is all.")


def test_the_guard_denies_no_write_of_a_secret_that_only_its_context_shows(axiom):
    forms = [form for form in FORMS if not form.startswith(("postgres://", "https://<TOKEN>:"))]  # Passwords in URLs.
    content = "\n".join(paste(form, "q7Lm2Zr9Tx4Vb8Nc", "Tr0ut-Lantern-88").text for form in forms)
    path = str(axiom.project / "tests/fixtures.txt")
    assert axiom.before("Write", {"file_path": path, "content": content}).verdict == "pass"
    assert axiom.before("Write", {"file_path": path, "content": KEYS["GitHub token"]}).verdict == "deny"
