"""Redaction in both directions: made-up secrets removed, and real bug reports left alone."""

import random
import string
from difflib import ndiff
from pathlib import Path

from benchmarks.data import Tracker
from benchmarks.tables import print_header, print_row
from zero_memory.redaction.redactor import Redactor

CHANGES = Path("dist/redacted.txt")
DRAWS = 20

# §P is a password that a person chose, §R a random token, §H hex and §B base64.
FORMS = {
    "environment": r"""
        export SMTP_PASS=§P
        MYSQL_ROOT_PASSWORD=§P
        PGPASSWORD=§P psql -h db -U app
        STRIPE_WEBHOOK_SECRET_EU=§R
        SENTRY_AUTH_TOKEN_OLD=§H
        JWT_SIGNING_KEY="§B"
        ENCRYPTION_KEY=§H
        SECRET_KEY_BASE=§H
        DATADOG_APP_KEY=§H
        set LDAP_BIND_PWD=§P
        $env:NUGET_API_KEY = "§R"
        setenv VAULT_TOKEN §R
        ARG NPM_TOKEN=§R
        ENV REDIS_PASSWORD §P
        Environment="BACKUP_PASSPHRASE=§P"
        DEPLOY_TOKEN ?= §R
        COOKIE_SECRET_V2='§B'
    """,
    "settings": r"""
        spring.datasource.password=§P
        ssl.keystore.password = §P
        fs.azure.account.key.shop.blob.core.windows.net=§B
        aws_secret_access_key = §B
        client_secret: §R
        adminPassword: '§P'
        {"refresh_token": "§R", "expires_in": 3600}
        {\"apiKey\":\"§R\"}
        <password>§P</password>
        <add key="SmtpPassword" value="§P" />
        <property name="jdbc.password" value="§P"/>
        <name>ldap.bind.password</name>¶  <value>§P</value>
        - name: QUEUE_TOKEN¶  value: "§R"
        {"name": "DB_PASSWORD", "value": "§P"}
        //registry.example.com/:_authToken=§R
        requirepass §P
        PrivateKey = §B
        psk="§P"
        tls.key: §B
        password: >-¶  §P
        machine ftp.example.com¶login ci¶password §P
        db.example.com:5432:shop:app:§P
        sasl.jaas.config=PlainLoginModule required username="app" password="§P";
    """,
    "code": r"""
        const apiKey: string = "§R";
        private static final String DB_PASSWORD = "§P";
        token := "§R"
        let secret: &str = "§R";
        'password' => '§P',
        config["secret_key"] = "§H"
        conn = connect(host="db", user="app", passwd="§P")
        props.put("ssl.key.password", "§P");
        dataSource.setPassword("§P");
        os.getenv("API_TOKEN", "§R")
        process.env.SESSION_SECRET || '§R'
        #define WIFI_PASSWORD "§P"
        requests.get(url, auth=("app", "§P"))
        headers.set("X-Api-Key", "§R")
        CREATE USER app IDENTIFIED BY '§P';
        CREATE ROLE app LOGIN ENCRYPTED PASSWORD '§P';
        DriverManager.getConnection(url, "app", "§P")
        storePassword "§P"
    """,
    "addresses": r"""
        mongodb+srv://app:§P@cluster.example.com/shop
        redis://:§P@cache:6379/0
        amqp://app:%40§R@queue/vhost
        git clone https://§H@git.example.com/shop.git
        https://oauth2:§R@git.example.com/shop.git
        app:§P@tcp(10.0.0.5:3306)/shop
        jdbc:mysql://db/shop?user=app&password=§P&ssl=true
        jdbc:oracle:thin:app/§P@db:1521/shop
        https://api.example.com/v1/geo?q=oslo&key=§R
        https://shop.blob.example.net/a.txt?sv=2022-11-02&sig=§R
        https://bucket.example.com/a?X-Amz-Signature=§H
        Data Source=db;Uid=app;Pwd=§P;
        AccountName=shop;AccountKey=§B;EndpointSuffix=example.net
        https://§H@o1.ingest.example.io/42
    """,
    "headers": r"""
        Authorization: Bearer §R
        Authorization: Basic §B
        Authorization: Token §H
        Proxy-Authorization: Negotiate §B
        "Authorization": "SSWS §R"
        authorization: §R
        X-Auth-Token: §H
        PRIVATE-TOKEN: §R
        Ocp-Apim-Subscription-Key: §H
        Cookie: theme=dark; sessionid=§R
        Set-Cookie: connect.sid=§R; HttpOnly
        Cookie: PHPSESSID=§H
    """,
    "commands": r"""
        mysqldump -u root -p§P shop
        docker login -u ci -p §P registry.example.com
        redis-cli -h cache -a §P ping
        curl -u app:§P https://example.com
        sshpass -p §P scp a.txt host:
        sqlcmd -S db -U sa -P '§P'
        ldapsearch -x -D cn=admin -w §P
        mongosh --username app --password §P
        keytool -list -storepass §P
        openssl pkcs12 -export -passout pass:§P
        java -Djavax.net.ssl.trustStorePassword=§P -jar app.jar
        kubectl create secret generic db --from-literal=password=§P
        helm install shop --set auth.rootPassword=§P
        aws configure set aws_secret_access_key §B
        echo §P | docker login --password-stdin
        vault login §R
        twine upload --api-key §R
    """,
    "prose": r"""
        The password is §P for now.
        I used the token §R and got a 401.
        Our API key is `§R`.
        **Password:** §P
        | password | §P |
        Login failed for user app with password '§P'
    """,
}
_WORDS = ("Walrus", "copper", "Tundra", "pickle", "Harbor", "violet", "Mango", "thistle")


def made_up(kind: str, draw: random.Random) -> str:
    if kind == "P":
        first, second = draw.sample(_WORDS, 2)
        joint, end = draw.choice(["", "", "-", "_", ".", "!"]), draw.choice(["", "", "!", "x"])
        return f"{first}{joint}{second}{draw.randrange(2, 2030)}{end}"
    letters = string.ascii_letters + string.digits
    alphabet = {"R": letters, "H": "0123456789abcdef", "B": letters + "+/"}[kind]
    return "".join(draw.choices(alphabet, k=draw.choice([24, 32, 40])))


def share_removed(form: str) -> float:
    """A secret counts as removed if no six characters of it in a row are left."""
    draw, removed = random.Random(form), 0
    before, _, after = form.replace("¶", "\n").partition("§")
    for _ in range(DRAWS):
        secret = made_up(after[0], draw)
        clean = Redactor()(before + secret + after[1:])
        removed += not any(secret[at : at + 6] in clean for at in range(len(secret) - 5))
    return removed / DRAWS


def run(trackers: list[Tracker], scratch: Path) -> None:
    _secrets()
    _reports(trackers)


def _secrets() -> None:
    print_header("Made-up secrets", "Kind", "Forms", "Removed")
    shares: dict[str, float] = {}
    for kind, lines in FORMS.items():
        own = {form: share_removed(form) for form in map(str.strip, lines.strip().splitlines())}
        print_row(kind, len(own), f"{sum(own.values()) / len(own):.1%}")
        shares |= own
    print_row("all", len(shares), f"{sum(shares.values()) / len(shares):.1%}")
    print()
    for form, share in shares.items():
        if share < 1:
            print(f"- {share:.0%} of `{form}`")


def _reports(trackers: list[Tracker]) -> None:
    """Some changes are right, so this is the most that can be wrong. The lines are for reading."""
    print_header("Bug reports that redaction changes", "Tracker", "Reports", "Changed", "Share")
    lines = []
    for tracker in trackers:
        reports = {report["id"]: report for report in [*tracker.queries, *tracker.corpus]}
        changed = 0
        for name, report in reports.items():
            text = f"{report['title']}\n{report['description']}"
            if (clean := Redactor()(text)) != text:
                changed += 1
                difference = ndiff(text.splitlines(), clean.splitlines())
                lines += [f"# {tracker.name} {name}", *(d for d in difference if d[0] in "+-")]
        print_row(tracker.name, len(reports), changed, f"{changed / len(reports):.2%}")
    CHANGES.parent.mkdir(exist_ok=True)
    CHANGES.write_text("\n".join(lines), encoding="utf-8")
    print(f"\nThe changed lines are in {CHANGES}.")
