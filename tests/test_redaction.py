import pytest
from helpers import GITHUB_TOKEN, tree, zero

from zero_memory.model.redaction import Redactor

KEY_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("key {} leaked", "AKIA" + "Q7" * 8),
        ("aws_secret_access_key = {}", "wJa1/K7MD" * 4 + "abcd"),
        ("{}", GITHUB_TOKEN),
        ("{}", "github_pat_" + "11AB_cd" * 10),
        ("{}", "glpat-" + "xY3_" * 5),
        ("{}", "xoxb-" + "1234567890-abcdefABCDEF"),
        ("{}", "sk-ant-" + "api03-" + "Zx9_" * 10),
        ("{}", "sk_" + "live_" + "4eC3" * 6),
        ("{}", "AIza" + "Sy1-b" * 7),
        ("{}", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + "c2lnbmF0dXJl"),
        ("postgres://app:{}@db.example/shop", "p@ss:word"),
        ("redis://:{}@cache", "hunter"),
        ("Authorization: Bearer {}", "abcDEF123456789"),
        ("DB_PASSWORD={}", "swordfish"),
        ('{{"password": "{}"}}', "swordfish"),
        ("AccountKey={};Endpoint=x", "Zm9v" * 10 + "1=="),
        ("password: `{}`", "Xk29dj3Lq0"),
        ("**Password:** {}", "Xk29dj3Lq0"),
        ("password={} next", "Ab3(xk;29&dj"),
        ("SECRET_KEY = '{}'", "django-insecure-a#b$9(x!k2@m^z)0q"),
        ('{{"password": "{}"}}', "my dog has 3 fleas!"),
        ('{{\\"api_key\\":\\"{}\\"}}', "8f3a9c1d2e4b5a6f7c8d"),
        ("<password>{}</password>", "S3cr3tPw9x"),
        ("https://me@corp.example:{}@host/x", "Hunter22"),
        ("postgres://u:{}@host/db", "p@ss/w0rd"),
        ("my password is {} now", "Tr0ub4dor3xyz"),
        ("-{}\n+new", f"{BEGIN}\n-{KEY_BODY}\n-{END}"),
        ('<property name="db.password" value="{}"/>', "hunter2abc9"),
        ("DB_PASS={}", "Xk29dj3Lq0"),
        ("Uid=sa;Pwd={};Port=1", "S3cr3tPw9x"),
        ("mysql --password {} shop", "S3cr3tPw9x"),
        ("curl -u admin:{} host", "S3cr3tPw9"),
        ("before {} after", f"{BEGIN}\n{KEY_BODY}\n{END}"),
        ("before {}\ncut off", f"{BEGIN}\n{KEY_BODY}"),
        ("a {} b", "<private>one\n<private>two</private> three</PRIVATE>"),
        ("a {}", "<private>never closed"),
    ],
)
def test_secrets_go_and_their_surroundings_stay(template, secret):
    redact = Redactor()
    clean = redact(template.format(secret))
    assert clean == template.format("[REDACTED]")
    assert redact(clean) == clean
    assert redact.counts.total() == 1


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "sha256:" + "ab12" * 16,
        "id 123e4567-e89b-12d3-a456-426614174000",
        "at org.example.SecretKey.getToken(SecretKey.java:41)",
        'File "auth/token.py", line 7\n    token = self.tokens.fetch(user_id)',
        "password: required",
        "the password is hashed, and a password is 12-character",
        "Wrap secrets in `<private>` tags, then deploy.",
        "docker://alpine:3.18@sha256:8f3a9c1d",
        "first_token=2026-01-05T10:00:00Z",
        "the password reset2026 page, and connect(password=password)",
        "token = base64.b64encode(secret_bytes_2)",
        "api_key=${API_KEY_2026_PRODUCTION}",
        "password = os.environ['PASSWORD']",
        "http://localhost:8080/users/@me and git@example.com:team/shop.git",
        "the task-scheduler-configuration-loader and sk-learn",
        "InvalidToken: org.apache.hadoop.security.token.SecretManager",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor()(text) == text


def test_no_secret_reaches_the_disk_and_the_user_is_told(repo, home):
    fields = [f"--{name}=x {GITHUB_TOKEN}" for name in ("title", "content", "tag", "topic")]
    done = zero("mem", "save", *fields, "--commit")
    assert "Redacted before writing: GitHub token" in done.stderr
    written = b"".join((tree(repo) | tree(home)).values()).lower()
    assert GITHUB_TOKEN[4:].lower().encode() not in written
