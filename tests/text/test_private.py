"""Which files are private, and which texts are keys."""

import json
import re
import string

import pytest

from edit_spec import ExampleSpec, check_markdown, check_spec
from edit_spec._text.private import find_keys, is_private_path, masked

from ..support.data import vectors
from ..support.keys import KEY, noise, pem

HEX = "0123456789abcdef"
TOKENS = [
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    KEY,
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(20),
    "AIza" + noise(35),
    "sk-" + noise(48),
    "sk-proj-" + noise(80),
    "sk-ant-api03-" + noise(93),
    "hf_" + noise(34),
    "xoxb-" + noise(12, string.digits) + "-" + noise(24),
    "sk_live_" + noise(24),
    "npm_" + noise(36),
    "pypi-AgEIcHlwaS5vcmc" + noise(60),
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
@pytest.mark.parametrize("around", ["{}", 'connect("{}")', "+x\\n{}\\n", "Bearer {}\r\n"])
def test_a_token_is_found_and_hidden(token, around):
    assert masked(around.format(token)) == around.format("*" * len(token))


@pytest.mark.parametrize(
    "form",
    [
        'api_key = "{}"',
        "export DB_PASSWORD={}\n",
        '"clientSecret": "{}",',
        "const authToken: string = '{}';",
        'app.config["SECRET_KEY"] = b"{}"',
        'token := "{}"',
        "  password: {}\n",
        'TOKEN = (\n    "{}"\n)',
        "İİ postgres://admin:{}@db/shop",
    ],
)
def test_a_random_value_with_a_telling_name_is_found(form):
    values = [noise(size, letters) for size in (24, 40) for letters in [HEX] * 50]
    values += [noise(32) for _ in range(100)]
    hidden = [masked(form.format(value)) == form.format("*" * len(value)) for value in values]
    assert sum(hidden) >= 0.97 * len(values)


@pytest.mark.parametrize(
    "text",
    [
        'api_key = "xxxxxxxxxxxxxxxxxxxxxxxx"',
        'api_key = "your-key-here-0123456789"',
        'token = "${GITHUB_TOKEN_V2_A1}"',
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        f'revision = "{noise(40, HEX)}"',
        f'token_sha256 = "{noise(64, HEX)}"',
        f'cache_key = "{noise(40, HEX)}"',
        "token = self.get_access_token_v2(request)",
        "token = getAccessTokenFromCache2;",
        'tokenizer = "Qwen2.5-Coder-7B-Instruct"',
        'password = "correct_horse_battery_staple"',
        "https://user:password@host/",
        "task-" + noise(40),
        f"uses: actions/create-token@{noise(40, HEX)}",
        '"https://example.org/visitor-keys/-/visitor-keys-3.4.3.tgz"',
        '`protobuf_key:"bytes,1,opt,name=key"`',
        "the key runs `DeleteToEndOfLine`",
        'HEADER = "-----BEGIN RSA PRIVATE KEY-----"\n',
        pem("CERTIFICATE"),
    ],
    ids=lambda text: text[:12],
)
def test_placeholders_hashes_and_code_are_not_keys(text):
    assert find_keys(text) == []


@pytest.mark.parametrize("kind", ["PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY"])
def test_a_private_key_is_hidden_even_if_one_end_is_cut_off(kind):
    lines = (whole := pem(kind)).splitlines(keepends=True)
    diff = "".join("+" + line for line in lines)
    for text in whole, json.dumps(whole), diff, "".join(lines[:4]), "".join(lines[2:]):
        assert lines[2].strip() not in masked(text)
    assert lines[-2].strip() not in masked(whole)


def test_a_cursor_does_not_hide_a_key():
    assert masked(f"{KEY[:9]}<|user_cursor|>{KEY[9:]}") == f"{'*' * 9}<|user_cursor|>{'*' * 31}"


def test_private_names():
    private = ".env a/.ENV.sh prod.env a\\id_rsa x.PEM secrets.yaml .aws/credentials a.tfstate"
    assert all(map(is_private_path, private.split()))
    assert not any(map(is_private_path, ["env.py", "keys.py", "credentials.py", "a.pem/b.c"]))


@vectors("keys")
def test_vectors(case):
    def filled(found):
        return noise(int(found[2]), HEX) if found[1] else noise(int(found[2]))

    path = case["path"]
    for _ in range(20):
        text = re.sub(r"\{(hex)?([0-9]+)\}", filled, case["text"])
        assert (is_private_path(path) or bool(find_keys(text, path))) == case["secret"], text
    spec = ExampleSpec.from_texts(path, ["", text], cursor=0, expected=["changed\n"])
    for findings in (check_spec(spec), check_markdown(spec.to_markdown())):
        assert any(each.rule == "secret" for each in findings) == case["secret"]


@pytest.mark.parametrize(
    ("form", "is_key"),
    [
        ("token = a{}", False),
        ("fn f<'a>(token: &'a T{}) {{}}", False),
        ("# token = a{}", True),
        ('"""\nUse it so:\n  token = a{}\n"""', True),
        ('  token = a{}\n"""\nx = 1', True),
        ("/*\n token = a{}\n*/", True),
        ("text = <<END\nAPI_KEY=a{}\nEND", True),
        ('API_KEY_ANDROID = "{}"', True),
        ('API_KEY_ID = "{}"', False),
        ('fetch(key, commit="{}")', False),
    ],
)
def test_in_code_only_a_string_or_a_comment_has_a_key(form, is_key):
    assert bool(find_keys(form.format(noise(28)), "a.py")) == is_key


def test_half_a_token_counts_only_while_it_is_typed():
    assert (find_keys(KEY[:16]), len(find_keys(KEY[:16], is_typed=True))) == ([], 1)
    assert (
        find_keys("hf_hub_download(npm_package_version, ASIA_PACIFIC_REGION)", is_typed=True) == []
    )
