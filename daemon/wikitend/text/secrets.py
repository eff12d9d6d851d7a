"""Find and mask secrets, without the network.

The shapes of vendors' tokens come from detect-secrets. It is slow to import and to run on prose, so
it sees only words that look random. Passwords have no shape, and are known by what precedes them.
"""

import re
import warnings
from collections.abc import Iterator
from functools import cache
from importlib import import_module

MASK = "[secret]"

Span = tuple[int, int]

_DETECTORS = (
    "aws.AWSKeyDetector",
    "azure_storage_key.AzureStorageKeyDetector",
    "discord.DiscordBotTokenDetector",
    "github_token.GitHubTokenDetector",
    "gitlab_token.GitLabTokenDetector",
    "jwt.JwtTokenDetector",
    "mailchimp.MailchimpDetector",
    "openai.OpenAIDetector",
    "pypi_token.PypiTokenDetector",
    "sendgrid.SendGridDetector",
    "slack.SlackDetector",
    "square_oauth.SquareOAuthDetector",
    "stripe.StripeDetector",
    "telegram_token.TelegramBotTokenDetector",
)
# Shapes that the library lacks: Anthropic, newer OpenAI and GitHub, Google, Hugging Face, npm.
_NEWER_TOKENS = (
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|github_pat_\w{30,}"
    r"|AIza[\w-]{35}|GOCSPX-[\w-]{20,}|(?:hf|npm|gsk|whsec)_[A-Za-z0-9]{30,}"
)
# The Web Clipper escapes underscores.
_SHORTEST_TOKEN = 20
_LONG_WORD = re.compile(rf"[\w\\-]{{{_SHORTEST_TOKEN},}}+", re.ASCII)
_TOKEN_TAIL = re.compile(r"[\w-]*(?:\.[\w-]{8,})*", re.ASCII)
_PRONOUNCEABLE = re.compile(r"[A-Z]?[a-z]{3,}|[_\\-]")
_ESCAPE = re.compile(r"\\[nrt]|%[23][0-9A-F]")  # In JSON and in addresses, these part words.
_MADE_UP = re.compile(r"example|your.?(?:api|key|token)|x{8}|0{12}", re.I)
_RANDOM_LETTERS, _LONGEST_TOKEN = 6, 4000
_REACH = 120  # How far a token's shape may lie from its random part.

_PRIVATE_KEY = re.compile(
    r"-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s*+(?:Proc-Type|DEK-Info|Version|Comment): .{0,80})*+"
    r"(?:(?:[\s>]|\\[nr])*+[A-Za-z0-9+/=]{20,}+)++"
    r"(?:[^-]{0,80}-----END[A-Z0-9 ]{0,40}-----)?"
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:([^\s/]{1,200})@[\w\[]")
_KEYWORDS = ("pass", "pwd", "secret", "token", "key", "bearer", "basic")
_NAME = re.compile(
    r"pass(?:word|wd|phrase|wort)|(?<=_)pass|pwd|secret|token"
    r"|(?:(?<=api)|(?<=(?:api)[ _-])|(?<=(?:api)\\_)|(?<=secret)|(?<=access)"
    r"|(?<=(?:secret|access)[ _-])|(?<=(?:secret|access)\\_))key",
    re.I,
)
_ASSIGNED = re.compile(
    r"""(?:\\?["'`]|\*\*)?[ \t]{0,20}"""
    r"""(?:=>|:=|[:=：]| is:? |(?<= )\|(?: Value:)?)(?:\*\*)?[ \t]{0,20}"""  # Or a table's cell.
    r"""(?:\\?(["'`])(?P<quoted>[^\n"'`]{6,400}?)\\?\1|(?P<bare>[!#-&(-_a-~]{6,400}))"""
)
_AUTHORIZATION = re.compile(r"(?:Bearer|Basic) (?P<bare>[\w.~+/=\\-]{20,})", re.ASCII)
_PLACEHOLDER = re.compile(
    r"example|sample|your|dummy|placeholder|change.?me|redacted|x{4}|\*{3}|\.{3}|…"
    r"|^\$[\w:]+$|^%[\w()]+%?$|^[<{\[(][\w -]+[>}\]]?$|\$[{(]|\{\{"
    r"|^(?:my|the)?.?(?:pass(?:word|wd)?|pwd|secret|token)&?$"
    r"|^(?-i:[A-Z\\_]+_(?:KEY|TOKEN|SECRET|PASSWORD))$",  # A variable's name.
    re.I,
)
# Names, calls, types, paths and addresses: what documentation and code put after `password =`.
_CODE = re.compile(r"[A-Za-z_][\w.\\]*[(\[<][\w.,=\\]*[\]>]?|[A-Za-z_\\]+(?:\.[\w\\]+)+")
_PLACE = re.compile(r"[~.]{0,2}/[a-z.]+(?:/[\w.-]+)*/?|/Users/.*|\w+://.*")
_WORDS = re.compile(r"[^\W\d]+(?:[ /|\\_.-]+[^\W\d]+)*|[a-z]+(?:8|16|32|64)|[\d.-]+")


def has_secret(text: str) -> bool:
    return next(_secrets(text), None) is not None


def mask_secrets(text: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _secrets(text: str) -> Iterator[Span]:
    yield from (key.span() for key in _PRIVATE_KEY.finditer(text))
    for url in _URL_PASSWORD.finditer(text):
        if not _PLACEHOLDER.search(url[1]):
            yield url.span(1)
    yield from _assignments(text)
    yield from _tokens(text)


def _assignments(text: str) -> Iterator[Span]:
    # Searching for plain words is many times faster than a pattern that ignores case.
    lowered = text.encode("ascii", "replace").lower().decode()
    for keyword in _KEYWORDS:
        for found in re.finditer(keyword, lowered):
            name = _NAME.match(text, found.start())
            assigned = (
                _ASSIGNED.match(text, name.end())
                if name
                else _AUTHORIZATION.match(text, found.start())
            )
            if assigned and _is_secret(assigned, is_password=keyword in ("pass", "pwd")):
                start, end = assigned.span(assigned.lastgroup or 0)
                yield start, start + len(text[start:end].rstrip(".,;)"))


def _is_secret(assigned: re.Match[str], is_password: bool) -> bool:
    value = assigned[assigned.lastgroup or 0].rstrip(".,;:)]")
    if len(value) < 6 or _PLACEHOLDER.search(value) or _PLACE.fullmatch(value):
        return False
    quoted = assigned.lastgroup == "quoted" and "`" not in assigned[0]
    if not quoted and _CODE.fullmatch(value):
        return False
    if not is_password:
        return len(value) >= 16 and " " not in value and _looks_random(value)
    # Plain words are a password only where they are written as a value, not in a sentence.
    literal = quoted or assigned[0].startswith("=" + value)
    if literal and not re.search("pass|string", value, re.I):
        return True
    scrambled = (
        value.isascii() and len(re.findall("[a-z][A-Z]", value)) > 1 and _looks_random(value)
    )
    return not _WORDS.fullmatch(value) or value.isdigit() or scrambled


def _looks_random(word: str) -> bool:
    rest = _PRONOUNCEABLE.sub("", word)
    return len(rest) * 3 > len(word) and len(set(word)) > 7 and not rest.isdigit()


def _tokens(text: str) -> Iterator[Span]:
    text = _ESCAPE.sub(lambda escape: " " * len(escape[0]), text)
    for word in _long_words(text):
        if len(word[0]) > _LONGEST_TOKEN or len(_PRONOUNCEABLE.sub("", word[0])) < _RANDOM_LETTERS:
            continue
        if "\\_" in word[0]:
            if any(_shaped(word[0].replace("\\_", "_"))):
                yield word.span()
            continue
        offset = max(0, word.start() - _REACH)
        for start, end in _shaped(text[offset : word.end() + _REACH]):
            if offset + start < word.end() and offset + end > word.start():
                tail = _TOKEN_TAIL.match(text, offset + end)
                yield offset + start, tail.end() if tail else offset + end


def _long_words(text: str) -> Iterator[re.Match[str]]:
    end = 0
    for run in [run for run in text.split() if len(run) >= _SHORTEST_TOKEN]:  # Spares the pattern.
        start = text.find(run, end)
        yield from _LONG_WORD.finditer(text, start, end := start + len(run))


def _shaped(text: str) -> Iterator[Span]:
    for shape in _token_shapes():
        for token in shape.finditer(text):
            # Inside a longer run of letters it is a coincidence, as in an encoded image.
            inside = text[token.start() - 1 : token.start()].encode(errors="replace").isalnum()
            if not inside and not _MADE_UP.search(token[0]):
                yield token.span()


@cache
def _token_shapes() -> list[re.Pattern[str]]:
    shapes = [re.compile(_NEWER_TOKENS, re.ASCII)]
    # The library imports an HTTP client that we never use, and that warns of missing extras.
    with warnings.catch_warnings(action="ignore"):
        for detector in _DETECTORS:
            module, name = detector.split(".")
            shapes += getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
    return shapes
