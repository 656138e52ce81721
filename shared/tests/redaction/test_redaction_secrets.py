"""Every secret is made up when the tests run, so this file holds nothing that looks like one."""

import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookline.core.redaction import MASK, redact

RANDOM = random.Random(6)
ALNUM = string.ascii_letters + string.digits


def made_up(length, alphabet=ALNUM):
    return "".join(RANDOM.choices(alphabet, k=length))


def hexadecimal(length):
    return made_up(length, "0123456789abcdef")


def capitals(length):
    return made_up(length, string.ascii_uppercase + "234567")


# Each has its prefix and the rest, apart.
KEYS = {
    "OpenAI": ("sk-", made_up(48)),
    "OpenAI project": ("sk-proj-", made_up(60) + "_-" + made_up(60)),
    "Anthropic": ("sk-ant-api03-", made_up(93) + "AA"),
    "OpenRouter": ("sk-or-v1-", hexadecimal(64)),
    "a typed stand-in": ("sk-proj-", string.ascii_lowercase),
    "crosmos": ("csk_", made_up(32)),
    "crosmos live": ("csk_live_", made_up(12)),
    "Groq": ("gsk_", made_up(52)),
    "xAI": ("xai-", made_up(80)),
    "Hugging Face": ("hf_", made_up(34, string.ascii_letters)),
    "Replicate": ("r8_", made_up(37)),
    "Perplexity": ("pplx-", made_up(48)),
    "GitHub": ("ghp_", made_up(36)),
    "GitHub OAuth": ("gho_", made_up(36)),
    "GitHub app": ("ghs_", made_up(36)),
    "GitHub fine-grained": ("github_pat_", made_up(22) + "_" + made_up(59)),
    "GitLab": ("glpat-", made_up(20)),
    "npm": ("npm_", made_up(36)),
    "PyPI": ("pypi-", "AgEI" + made_up(80)),
    "RubyGems": ("rubygems_", hexadecimal(48)),
    "Docker Hub": ("dckr_pat_", made_up(27)),
    "Atlassian": ("ATATT", made_up(100) + "=" + capitals(8)),
    "AWS": ("AKIA", capitals(16)),
    "AWS temporary": ("ASIA", capitals(16)),
    "Google": ("AIza", made_up(35)),
    "Google access": ("ya29.", made_up(90)),
    "Google client": ("GOCSPX-", made_up(28)),
    "DigitalOcean": ("dop_v1_", hexadecimal(64)),
    "Databricks": ("dapi", hexadecimal(32)),
    "Supabase": ("sbp_", hexadecimal(40)),
    "Vault": ("hvs.", made_up(90)),
    "Doppler": ("dp.pt.", made_up(43)),
    "Tailscale": ("tskey-", "auth-" + made_up(12) + "-" + made_up(32)),
    "age": ("AGE-SECRET-KEY-1", capitals(58)),
    "Stripe": ("sk_live_", made_up(24)),
    "Stripe restricted": ("rk_test_", made_up(99)),
    "Stripe webhook": ("whsec_", made_up(32)),
    "Shopify": ("shpat_", hexadecimal(32)),
    "Square": ("sq0atp-", made_up(22)),
    "Slack bot": ("xoxb-", made_up(12, string.digits) + "-" + made_up(24)),
    "Slack app": ("xapp-", "1-" + capitals(11) + "-" + hexadecimal(64)),
    "SendGrid": ("SG.", made_up(22) + "." + made_up(43)),
    "Twilio": ("SK", hexadecimal(32)),
    "Mailgun": ("key-", hexadecimal(32)),
    "Linear": ("lin_api_", made_up(40)),
    "Notion": ("ntn_", made_up(46)),
    "Sentry": ("sntrys_", made_up(90)),
    "Telegram": (made_up(10, "123456789") + ":", "AA" + made_up(33)),
    "JWT": ("eyJ", made_up(30) + ".eyJ" + made_up(60) + "." + made_up(43)),
    "Mailchimp": (hexadecimal(32), "-us14"),
    "Discord bot": ("MT", made_up(24) + "." + made_up(6) + "." + made_up(38)),
    "Azure client": (made_up(3) + "8Q~", made_up(34)),
}
SURROUNDINGS = [
    "{}",
    "use {} for now.",
    "('{}', 1)",
    "line\\n{}\\nline",
    "密钥是{}，别外传",
    "\x1b[32m{}\x1b[0m",
]

PLACES = [
    "export PAY_TOKEN={}",
    "export PAY_TOKEN='{}' && make",
    'DB_PASSWORD="{}"',
    "PGPASSWORD={} psql -h db",
    "OPENAI_API_KEY={}",
    "SECRET_KEY_BASE={}",
    "GITHUB_TOKEN_PROD={}",
    "DB_PASS={}",
    "MYSQL_PWD={}",
    "password={}",
    "password = {}",
    "  password: {}",
    "- client_secret: {} # rotate",
    "**Password**: {}",
    "**Password:** {}",
    "API key: {}",
    "密码：{}",
    "Kennwort: {}",
    "DB_CONTRASEÑA={}",
    "Mot de passe : {}",
    "Пароль: {}",
    "パスワード：{}",
    "das Passwort ist {}.",
    "la contraseña es {}",
    "비밀번호는 {} 입니다",
    '{{"password": "{}", "user": "ann"}}',
    '{{\\"apiKey\\":\\"{}\\"}}',
    "{{'access_token': '{}'}}",
    'const apiKey = "{}";',
    'password: str = "{}"',
    'token := "{}"',
    ":secret => '{}'",
    'os.environ["API_TOKEN"] = "{}"',
    'os.getenv("API_TOKEN", "{}")',
    "ENV API_TOKEN {}",
    "- name: DB_PASSWORD\n  value: {}",
    "spring.datasource.password={}",
    "//registry.example/:_authToken={}",
    "aws_secret_access_key = {}",
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "AccountName=shop;AccountKey={};EndpointSuffix=example",
    "<password>{}</password>",
    "postgres://app:{}@db.example:5432/shop",
    "redis://:{}@cache:6379",
    "mongodb+srv://ann@corp:{}@cluster.example/db",
    "https://api.example/v1?access_token={}&page=2",
    "Authorization: Bearer {}",
    "authorization: Basic {}",
    "Authorization: {}",
    'curl -H "Authorization: token {}" https://api.example',
    '{{"Authorization": "Bearer {}"}}',
    "X-Api-Key: {}",
    "PRIVATE-TOKEN: {}",
    "Cookie: theme=dark; sid={}",
    "Set-Cookie: session={}",
    "send Bearer {} along",
    "curl -s -u ann:{} https://api.example",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh host",
    "docker login -u ann -p {}",
    "redis-cli -a {} ping",
    "deploy --token {} --force",
    "deploy --password={}",
    "CREATE USER ann IDENTIFIED BY '{}';",
    "ALTER ROLE ann PASSWORD '{}';",
    "machine api.example login ann password {}",
    "the password is {}, keep it safe",
    "My API key for the staging server is {}.",
    "keep <private>{}</private> out",
    'keep <private reason="hr">{}</private > out',
    "set -x API_TOKEN {}",
    "| API_TOKEN | {} |",
    "DB_PW={}",
    "PAY_TOKEN\t= {}",
    "PAY_TOKEN=$'{}'",
    'psk="{}"',
    'define("DB_PASSWORD", "{}");',
    '#define API_KEY "{}"',
    'char password[] = "{}";',
    'var password string = "{}"',
    'const API_KEY: &\'static str = "{}";',
    'process.env.API_KEY ?? "{}"',
    '<add key="ApiKey" value="{}" />',
    '{{\n  "name": "DB_PASSWORD",\n  "value": "{}"\n}}',
    '"password":\n    "{}"',
    "password: |\n  {}",
    '\x1b[34;1m"password"\x1b[0m: \x1b[32m"{}"\x1b[0m',
    "数据库密码是{}，别外传",
    'Cookie: sid="{}"',
    'curl -b "sid={}" https://api.example',
    'get(url, auth=("ann", "{}"))',
    "root:{}@tcp(db:3306)/shop",
    "jdbc:oracle:thin:ann/{}@db:1521",
    "postgres:\\/\\/ann:{}@db",
    "next=postgres%3A%2F%2Fann%3A{}%40db",
    "db.example:5432:shop:ann:{}",
    "echo '*:*:*:ann:{}' >> ~/.pgpass",
    "mongosh -u ann -p {}",
    "sqlcmd -U sa -P {}",
    "gh secret set DEPLOY --body {}",
    'echo "{}" | docker login --password-stdin',
]


@pytest.mark.parametrize("name", KEYS)
def test_a_key_is_masked_wherever_it_stands(name):
    for surrounding in SURROUNDINGS:
        assert redact(surrounding.format("".join(KEYS[name]))) == surrounding.format(MASK)


@pytest.mark.parametrize("place", PLACES)
def test_a_value_is_masked_for_where_it_stands(place):
    for value in ("hunter" + "2", made_up(40), hexadecimal(32), "made-up-" + "value-123"):
        text = f"before\n{place.format(value)}\nafter"
        redacted = redact(text)
        assert value not in redacted
        assert redacted.startswith("before\n")
        assert redacted.endswith("\nafter")
        assert redact(redacted) == redacted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("OPENAI_API_KEY=x", "OPENAI_API_KEY=#"),
        ('"password": "x"', '"password": "#"'),
        ("password: swordfish", "password: #"),
        ("password=SuperSecretPass", "password=#"),
        ("DB_PASSWORD: my_secret_pw", "DB_PASSWORD: #"),
        ('password = "correct horse battery"', 'password = "#"'),
        ('password = "a\\"b c" + rest', 'password = "#" + rest'),
        ("DB_PASSWORD=p@ss(w0rd)!x next", "DB_PASSWORD=# next"),
        ("DB_PASSWORD=blue.horse next", "DB_PASSWORD=# next"),
        ("password='$ecr3t!'", "password='#'"),
        ("amqp://ann:p@ss@broker/", "amqp://ann:#@broker/"),
        ("postgres://ann:ab/cd+e@db/shop", "postgres://ann:#@db/shop"),
        ("a <private>b <private>c</private> d</private> e", "a # e"),
        ("a <PRIVATE>b\nc", "a #"),
        ("a </private> b", "a </private> b"),
        ("key: PKey<Private>, next: u8", "key: PKey<Private>, next: u8"),
        ("a<Private>b</Private> c", "a# c"),
        ("DB_PASSWORD=ab[Zq8vT3kLm9Xw next", "DB_PASSWORD=# next"),
        ("DB_PASSWORD=it's-mine next", "DB_PASSWORD=# next"),
        ("password: it's4me", "password: #"),
        ("DB_PASSWORD=ab;x=9Kd next", "DB_PASSWORD=# next"),
        ("Server=db;Password=ab1;Encrypt=true", "Server=db;Password=#;Encrypt=true"),
        ("/v1?token=abc123def&v=2", "/v1?token=#&v=2"),
        ('["A_TOKEN=abc123","B=2"]', '["A_TOKEN=#","B=2"]'),
        ('"A_TOKEN=abc123\\nB=2"', '"A_TOKEN=#\\nB=2"'),
        ("run('A_TOKEN=abc123');", "run('A_TOKEN=#');"),
        ("IDENTIFIED BY 'it''s4me';", "IDENTIFIED BY '#';"),
        ("密码2=hunter2", "密码2=#"),
        ("passwort2: hunter2", "passwort2: #"),
        ("PASSWORT_PROD=q7Z2vT9kLm3Xw8Rb", "PASSWORT_PROD=#"),
        ("${USER}:hunter2@tcp(db)/shop", "${USER}:#@tcp(db)/shop"),
        ('{"dsn":"root:hunter2@tcp(db)/shop"}', '{"dsn":"root:#@tcp(db)/shop"}'),
        (f"root:{'ab' * 90}@tcp(db)/shop", "root:#@tcp(db)/shop"),
        ("İİİ password=hunter2 next", "İİİ password=# next"),
    ],
)
def test_only_the_secret_goes(text, expected):
    assert redact(text) == expected.replace("#", MASK)


@pytest.mark.parametrize(
    "template",
    [
        "https://hooks.slack.com/services/T024BE7LD/B024BE7LH/{}",
        "https://discord.com/api/webhooks/123456789/{}",
        "https://{}@git.example/shop.git",
        "https://shop.example/file?sv=2024&sig={}",
        "https://maps.example/api?key={}",
        "STRIPE_KEY={}",
        "API_KEYS={}",
        "here is the key {} for now",
        "Your new token:\n{}",
        "Enter password for user root: {}",
        'headers.set("X-Api-Key", "{}")',
        'API_KEY = (\n    "{}"\n)',
        "aws configure set aws_session_token {}",
        "keytool -storepass {}",
        "Authorization: Splunk {}",
        "&quot;password&quot;: &quot;{}&quot;",
    ],
)
def test_a_random_value_is_masked_in_a_likely_place(template):
    value = made_up(32)
    assert value not in redact(template.format(value))


def generated_passwords(without):
    """Each has both cases, digits and a mark, as generators ensure."""
    marks = [mark for mark in string.punctuation if mark not in without]
    for mark in marks:
        for template in ("{}q7Z%2vT9^kL", "q{}7Z%2vT9^kL", "q7Z%2v{}T9^kL", "q7Z%2v{}x=T9^kL"):
            yield template.format(mark)


@pytest.mark.parametrize(
    ("place", "without"),
    [
        ("DB_PASSWORD={}", ""),
        ("export API_TOKEN={} && make", ""),
        ("  password: {}", ""),
        ("spring.datasource.password = {}", ""),
        ("run it with --password={} today", "\"'`"),
        ("the password is {} for now", ""),
        ('"password": "{}"', '"'),
        ('sshpass -p "{}" ssh host', '"'),
        ("mysql -p'{}' shop", "'"),
        ("curl -u 'ann:{}' https://api.example", "'"),
        ('get(url, auth=("ann", "{}"))', '"'),
        ("postgres://ann:{}@db/shop", '"/<>'),
        ("root:{}@tcp(db)/shop", ""),
        ("db:5432:shop:ann:{}", ""),
    ],
)
def test_a_generated_password_is_masked_whatever_marks_it_holds(place, without):
    redacted = [redact(place.format(each)) for each in generated_passwords(without)]
    assert [text for text in redacted if "2v" in text or "kL" in text] == []


@pytest.mark.parametrize("mark", ["\\n", '""', ";name=", "&Abc=", "'.'", '\\"', "/<"])
@pytest.mark.parametrize(
    "place",
    [
        "run it with --password={} today",
        "cd app && DB_PASSWORD={} make",
        "the password is {} for now",
        "use password: {} there",
        "postgres://ann:{}@db/shop",
    ],
)
def test_a_password_is_masked_past_what_would_end_a_string_or_a_setting(place, mark):
    for password in (f"q7Z%2v{mark}T9^kL", f"q7{mark}Z%2vT9^kL"):
        assert redact(place.format(password)) == place.format(MASK)


@pytest.mark.parametrize("kind", ["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "])
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\n+", "\n  12\t", " "])
def test_a_private_key_is_masked_whole_or_cut_short(kind, line_break):
    body = [made_up(64) for _ in range(4)]
    begin, end = (f"{'-' * 5}{word} {kind}PRIVATE KEY{'-' * 5}" for word in ("BEGIN", "END"))
    assert redact(f"a {line_break.join([begin, *body, end])} b") == f"a {MASK} b"
    without_end = redact(line_break.join([begin, *body]) + "\nthe rest")
    without_beginning = redact("\n".join([*body, end]))
    assert not any(line in without_end + without_beginning for line in body)
    assert without_end.endswith("the rest")


def test_a_service_account_file_keeps_all_but_its_key():
    key = f"{'-' * 5}BEGIN PRIVATE KEY{'-' * 5}\n{made_up(64)}\n{'-' * 5}END PRIVATE KEY{'-' * 5}"
    redacted = json.loads(redact(json.dumps({"project_id": "shop", "private_key": key})))
    assert redacted == {"project_id": "shop", "private_key": MASK}


@pytest.mark.parametrize(
    "piece",
    [
        *("a", "sk-", "-eyJ", "://a:", "token=", "key", "password: ", 'secret="', "<private>"),
        *("curl ", "bearer ", "--", "token is ", "cookie: a=b; ", "api_key=a.", "token=a(", "A\n"),
        *("key ", "key Key1.", "token for a ", "a:", "echo ", "mongo -u "),
        *(
            "pw=a'",
            "\npw=(",
            "senha é ",
            "a:'",
            "a,password\n",
            '"kind":"secret","data":{',
            "eyJ1a ",
        ),
        "-" * 5 + "BEGIN PRIVATE KEY" + "-" * 5,
    ],
)
def test_repetitive_text_is_got_through(piece):
    """A pattern that read the rest of the text again at each repeat would never finish here."""
    text = piece * (100_000 // len(piece)) + " a@tcp( -p PRIVATE KEY PAY_TOKEN=" + "hunter2"
    assert "hunter2" not in redact(text)


@given(st.lists(st.sampled_from([*"\"'=: \n\\", "token", "password", "://", "@", "x9", MASK])))
def test_redacting_again_changes_nothing(pieces):
    once = redact("".join(pieces))
    assert redact(once) == once
