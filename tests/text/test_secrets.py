import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikitend.text.secrets import MASK, has_secret, mask_secrets

BASE64 = string.ascii_letters + string.digits + "+/"
BASE64_URL = string.ascii_letters + string.digits + "-_"


def noise(length, alphabet=string.ascii_letters + string.digits):
    """Made here, so that the repository holds nothing that looks like a key."""
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKENS = [
    f"sk-ant-api03-{noise(93, BASE64_URL)}AA",
    f"sk-proj-{noise(156, BASE64_URL)}",
    f"sk-{noise(20)}T3BlbkFJ{noise(20)}",
    f"AKIA{noise(16, string.ascii_uppercase + '234567')}",
    f"ghp_{noise(36)}",
    f"ghp\\_{noise(36)}",
    f"github_pat_{noise(22)}_{noise(59)}",
    f"AIza{noise(35)}",
    f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    f"sk_live_{noise(99)}",
    f"eyJ{noise(33)}.eyJ{noise(300)}.{noise(43)}",
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:7])
@pytest.mark.parametrize("around", ["Use {} today.", '{{"out": "a\\n{}"}}', "密钥是{}。", "`{}`"])
def test_a_token_is_masked_whole(token, around):
    assert mask_secrets(around.format(token)) == around.format(MASK)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("postgres://app:{}@db.example/main", "tr0ub@dor"),
        ("redis://:{}@cache", "opensesame"),
        ("DB_PASSWORD={}", "opensesame"),
        ('password = "{}"', "correct horse battery"),
        ('{{"password": "{}"}}', "Tr0ub4dor&3"),
        ("**Password:** {}", "Hunter2!x"),
        ("Password: `{}`", "Hunter2!x"),
        ("| Wifi password | {} |", "Hunter2!x"),
        ("Setting: Password | Value: {}", "Hunter2!x"),
        ("The wifi password is {}.", "tide4mill"),
        ("aws_secret_access_key = {}", noise(40, BASE64)),
        ("AWS_SECRET_ACCESS_KEY={}", "/" + noise(39)),
        ("client\\_secret: {}", noise(32, string.hexdigits)),
        ("apiKey: '{}'", noise(24)),
        ("Authorization: Bearer {}", noise(40)),
    ],
)
def test_a_secret_without_a_shape_is_known_by_its_place(around, secret):
    assert mask_secrets(around.format(secret)) == around.format(MASK)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", " ", "\n> "])
def test_a_private_key_is_masked_with_its_body(newline):
    kind = "OPENSSH PRIVATE KEY-----"
    key = newline.join([f"-----BEGIN {kind}", noise(64, BASE64), noise(9), f"-----END {kind}"])
    assert mask_secrets(f"Key: {key} (old)") == f"Key: {MASK} (old)"


@pytest.mark.parametrize(
    "text",
    [
        "Password: required. The password is stored as a hash. Token: expires-after-one-hour",
        "password = os.environ['DB_PASSWORD']; password=password; token = get_token(user2)",
        "apiKey: OPENROUTER_API_KEY, password=PASSWORD&",
        "password: ${DB_PASSWORD}, api_key: YOUR_API_KEY_GOES_HERE, password: <password>",
        "https://user:password@host.example and http://localhost:8080/@me",
        "AKIAIOSFODNN7EXAMPLE and sk-ant-api03-xxxxxxxxxxxxxxxxxxxxxxxx",
        "pam_unix(gdm-password:auth): check pass; pam_unix(gdm-password:session): session opened",
        "pam_unix(passwd:chauthtok): password changed [password: expired]: see /etc/passwd: line 2",
        "It starts with -----BEGIN RSA PRIVATE KEY----- on a line.",
        "commit 9f2c41d07a339f2c41d07a339f2c41d07a33aa01, id 123e4567-e89b-12d3-a456-426614174000",
        "A risk-proj-assessment-for-2027-q1-planning; PWD=/home/ann2; password: SecretStr",
        f"{noise(400, BASE64)}AKIA{noise(16, string.ascii_uppercase)}",
    ],
)
def test_documentation_raises_no_alarm(text):
    assert not has_secret(text)


@given(st.text(), st.sampled_from(TOKENS), st.text())
def test_no_text_around_a_token_hides_it_and_masking_is_final(before, token, after):
    masked = mask_secrets(f"{before} {token} {after}")
    assert token[-12:] not in masked
    assert not has_secret(masked)
