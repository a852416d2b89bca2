import shlex

import pytest
from helpers import GITHUB_TOKEN, tree, zero

from zero_memory.redaction.redactor import Redactor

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
        ("vault login {}", "s." + "u7Kp2Vd9Xq4L" * 2),
        ("retry with {} later", "s." + "u7Kp2Vd9Xq4L" * 2),
        ("vault login -no-print {}", "123e4567-e89b-12d3-a456-426614174000"),
        ("vault operator unseal {}", "u7Kp+Vd9/q4L" * 3 + "="),
        ("db:\n  password: {}\n", "swordfish"),
        ("USER: bob\nPASS: {}", "hunter22"),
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
        "--- PASS: Example_v2 (0.00s)\nPASS: test_utf8\nPASS: checks/latin1.sh",
        "=== RUN   TestLogin/password=latin1",
        "vault login -method=userpass username=deploy2; vault login $TOKEN_2",
        "next = s.defaultRequestHandlerV2x",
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


@pytest.mark.parametrize(
    "template",
    [
        "SMTP_PASSWORD_EU={}",
        "ENV CACHE_PASSWORD {}",
        "<name>mail.password</name>\n  <value>{}</value>",
        "- name: MAIL_PASSWORD\n  value: {}",
        'passwd        = "{}"',
        'password: Optional[str] = "{}"',
        "ENV['MAIL_PASSWORD'] = '{}'",
        "define( 'FTP_PASS', '{}' );",
        'pool.setPassword("{}");',
        "CREATE ROLE b PASSWORD '{}';",
        "CREATE USER b IDENTIFIED BY '{}';",
        "machine h.example login b password {}",
        "Host=h;Password={};Pooling=true",
        "b:{}@tcp(h:3306)/shop",
        "h.example:5432:shop:b:{}",
        "mariadb-dump -u b -p{} shop",
        "sshpass -p '{}' ssh -p 2200 h",
        "docker login -u b -p {} h.example",
    ],
)
@pytest.mark.parametrize("secret", ["Gl4cierPond8", "Autumn.Wind1999", "velvetBadger", "k3w(Tz81q"])
def test_a_password_goes_however_it_is_joined(template, secret):
    clean = template.format("[REDACTED]")
    assert Redactor()([template.format(secret), clean]) == [clean, clean]


@pytest.mark.parametrize(
    "template",
    [
        "CI_TOKEN_3={}",
        "VAULT_MASTER_KEY={}",
        "CIPHER_KEY=base64:{}",
        "license_key: {}",
        "store.secret.key={}",
        "client-key-data: {}",
        '{{"auth":"{}"}}',
        "https://{}@h.example/shop.git",
        "https://h.example/tiles?z=3&key={}&x=1",
        "Cookie: lang=sv; sessionid={}; a=b",
        "Authorization: Custom {}",
    ],
)
@pytest.mark.parametrize("secret", ["u7Kp2Vd9Xq4Lm8Zt1Rb6", "5e0b7d13c9a8", "aB3x" * 40])
def test_a_random_value_goes_under_a_weaker_name(template, secret):
    assert Redactor()(template.format(secret)) == template.format("[REDACTED]")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("SECRET_KEY={}", "/Tn5wQ8dLz2Xc7Vb+Kr4Jm9Hy1"),
        ("amqp://b:{}@h", "%21Gl4cier"),
        ("client-key-data: {}\nnext", "aB3x" * 900),
        ("```\nurl {}\n```", "<private>h.example</private>"),
        ("PKey<Private> and {} stay", "<private>this</private>"),
        ("word{} stays", "<Private>this</Private>"),
        ("```\nnever closed {}", "<private> this"),
    ],
)
def test_a_secret_that_resembles_something_else(template, secret):
    assert Redactor()(template.format(secret)) == template.format("[REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "Rsa<Private> is parsed twice. Root cause: Key::<Private>::new",
        "```xml\n<private>\n```\nText\n~~~\n</private>\n~~~",
        "```xml\n<private>true</private>\n```",
        "The log has `user <private> left`, and no more",
        "<level><private></level> is Javadoc's",
        "test users::password::rejects_latin1 ... ok",
        "The password is argon2id hashed",
        "password = form_value1",
        "password = request.form.password2",
        "second_pass: 8812.40ms",
        'password: "Must be at least 8 characters"',
        'PASSWORD_FIELD = "login2_field"',
        'fields = ["password", "address2"]',
        "cache_key=5e0b7d13c9a84f62d07c sort_key=created_at",
        "secret_key=/run/keys/shop2.pem PWD=/home/b/shop2",
        "encryption.key=arn:aws:kms:eu-north-1:1234:key/5e0b7d13-c9a8",
        "ssh -p 2200 h; mysql -u b -p shop; mysql -P3306 -p$DB_PASS",
        "docker run --name mysql -p3306:3306 mysql:8",
        "docker run --name mongo -p 27017:27017 mongo",
        "https://someone@h.example/browse?key=SHOP-1234",
    ],
)
def test_code_and_talk_about_secrets_are_left_alone(text):
    assert Redactor()(text) == text


@pytest.mark.parametrize(
    "line",
    [
        "mysql -h db -u b -p{} shop",
        "sshpass -p {} ssh -p 2200 h",
        "env DB_PASSWORD_EU={} make",
        "sh -c 'redis-cli -a {} ping'",
        "curl -s -u b:{} h",
        "tool --password '{}' --name 'a b'",
    ],
)
def test_a_command_loses_only_its_secret(line):
    redact = Redactor()
    clean = redact({"command": shlex.split(line.format("Gl4cierPond8"))})
    assert clean == {"command": shlex.split(line.format("[REDACTED]"))}
    assert redact.counts.total() == 1


def test_an_open_private_tag_hides_the_rest_of_prose_but_not_of_a_log():
    text = "Expected <private> here\n3 passed"
    assert Redactor()(text) == "Expected [REDACTED]"
    assert Redactor().output(text) == text


def test_the_shells_own_folder_is_no_password():
    assert Redactor()("PWD=C:/work/shop2") == "PWD=C:/work/shop2"
    assert Redactor()("DB_PWD=C:/work/shop2") == "DB_PWD=[REDACTED]"


def test_a_shorter_fence_does_not_end_the_code_around_it():
    text = "````\n```\nclass Cart <private>\n````\nThe end."
    assert Redactor()(text) == text
