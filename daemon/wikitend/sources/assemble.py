"""Makes a Document of what a reader found, in the steps that are the same for every format."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath

from msgspec.structs import replace

from wikitend.core.document import UNREAD, Anchor, Block, Document
from wikitend.errors import Unreadable
from wikitend.sources.content import Content, check_length
from wikitend.sources.credits import date_in_address, stated_credits
from wikitend.sources.naming import clean_url, extension_of, split_title, title_of
from wikitend.sources.running_text import as_shown, squeeze, without_heading_marks
from wikitend.sources.timed_text import with_cues_joined
from wikitend.text.secrets import has_secret, mask_secrets

_TITLE_LENGTH = 300
_SECRET_COLUMN = re.compile("pass|pwd|key|secret|token|auth|cred", re.I)
_SHORT = 1200  # Characters. An article may speak of such things; a wall says little else.
_REAL_PROSE = 300

_CLIPPER_ERROR = re.compile(r"web-clipper/troubleshoot|Web Clipper requires Obsidian \d")
_WALLS = {
    "a login wall or paywall; sign in and clip the page again": (
        r"(?:sign|log) ?(?:in|up)\b.{0,40}\bto (?:continue|read|view|see|access)"
        r"|(?:subscribe|register|create an? (?:free )?account)\b.{0,30}"
        r"\bto (?:continue|read|keep|unlock)"
        r"|you (?:must|need to) (?:be )?(?:logged|signed|log|sign) ?in|please (?:log|sign) ?in"
        r"|forgot (?:your )?password|already (?:a subscriber|a member|have an account)"
        r"|(?:only|exclusively) (?:available )?(?:for|to) (?:paid |paying )?subscribers"
        r"|subscribers only"
        r"|melden sie sich an|passwort vergessen|connectez-vous|réservé aux abonnés"
        r"|mot de passe oublié|inicia sesión|faça login|войдите|забыли пароль"
        r"|请先?登录|登录后|請先?登入|忘记密码|ログインして|ログインが必要|로그인이 필요|로그인 후"
    ),
    "a browser check; open the page, wait for it to load and clip it again": (
        r"(?:verify(?:ing)?|confirm) (?:that )?you(?: are|'re|’re) (?:a |not a )?(?:human|robot)"
        r"|checking (?:your browser|if the site connection)|are you a robot|^just a moment\W*$"
        r"|(?:please|need to|must) enable (?:javascript|js|cookies)|enable javascript and cookies"
        r"|javascript is (?:disabled|required|not available)"
    ),
    "an error page; check the address and clip it again": (
        r"^(?:error )?(?:40[134]|429|50[0234])\W*"
        r"(?:$|error|not found|forbidden|bad gateway|service)"
        r"|^(?:page not found|access denied|too many requests)\W*$"
        r"|page (?:you.{0,30})?(?:could not|cannot|can.t) be found"
    ),
}


def assemble(path: str, content: Content, data: bytes) -> Document:
    """Masks secrets, settles the title, author and date, and takes the digest of the text."""
    blocks = with_cues_joined(content.blocks)
    if all(block.text == UNREAD for block in blocks) and content.form != "picture":
        raise Unreadable("It holds no text; replace it with a copy that does.")
    text = "\n".join(block.text for block in blocks)
    check_length(len(text))
    named = (content.title, content.site, content.author, content.description)
    about = (*map(as_shown, named), squeeze(content.url))
    targets = [anchor.target for block in blocks for anchor in block.anchors]
    targets += {block.speaker or block.target for block in blocks}
    named_cells = [
        f"{name}: {cell}"
        for block in blocks
        for name, cell in zip(block.header, block.cells, strict=False)
        if _SECRET_COLUMN.search(name)
    ]
    everything = "\n".join([text, *about, *targets, *named_cells])
    secret = has_secret(everything)

    def clean(text: str) -> str:
        return unicodedata.normalize("NFC", mask_secrets(text) if secret else text)

    if secret or not unicodedata.is_normalized("NFC", everything):
        blocks = [_cleaned(block, clean) for block in blocks]
    worded = [block for block in blocks if block.kind != "image"]
    title, site, author, description, url = map(clean, about)
    url = clean_url(url)
    refuse_walls(title, url, worded)
    heading = worded[0].text if worded and worded[0].kind == "heading" else ""
    heading = "" if content.form == "chat" else heading  # It names a day, or one chat of many.
    title = title or as_shown(title_of(_stem(path), worded if content.form != "chat" else []))
    title, site = split_title(without_heading_marks(clean(title)), url, site, as_shown(heading))
    hashed = data if content.form == "picture" else _words(worded).encode(errors="replace")
    stated_author, stated_date = stated_credits(worded)
    return Document(
        path=path,
        title=title[:_TITLE_LENGTH],
        digest=hashlib.sha256(hashed).hexdigest()[:12],
        blocks=tuple(_below_title(block, title) for block in blocks),
        form=content.form,
        site=site,
        url=url,
        author=author or stated_author,
        published=content.published or stated_date or date_in_address(url),
        description=description,
        private=content.private,
        has_secret=secret or content.has_secret,
    )


def _words(blocks: list[Block]) -> str:
    """Returns the text without what layout alone decides: spacing, and a row's empty ends."""
    texts = (block.text.strip("| ") if block.cells else block.text for block in blocks)
    return " ".join(" ".join(texts).split())


def _cleaned(block: Block, clean: Callable[[str], str]) -> Block:
    text, cells = clean(block.text), tuple(map(clean, block.cells))
    if cells:
        # A password is known by the cell before it, or by the name of its column.
        if len(parted := text.split(" | ")) == len(cells):
            cells = tuple(map(clean, parted))
        if block.header:
            named = zip(block.header, cells, strict=True)
            cells = tuple(_cleaned_cell(name, cell, clean) for name, cell in named)
    return replace(
        block,
        text=" | ".join(cells) or text,
        cells=cells,
        header=tuple(map(clean, block.header)),
        speaker=clean(block.speaker),
        target=clean(block.target),
        headings=tuple(map(clean, block.headings)),
        anchors=tuple(Anchor(clean(link.label), clean(link.target)) for link in block.anchors),
        bold=tuple(map(clean, block.bold)),
    )


def _cleaned_cell(name: str, cell: str, clean: Callable[[str], str]) -> str:
    return clean(f"{name}: {cell}").removeprefix(clean(f"{name}: "))


def _stem(path: str) -> str:
    file = PurePosixPath(path)
    stem = unicodedata.normalize("NFC", file.stem if extension_of(path) else file.name)
    return squeeze(mask_secrets(stem)) or "Untitled"


def _below_title(block: Block, title: str) -> Block:
    if block.headings and block.headings[0].casefold() == title.casefold():
        return replace(block, headings=block.headings[1:])
    return block


def refuse_walls(title: str, url: str, blocks: list[Block]) -> None:
    """Raises Unreadable, with the remedy, if the text is only such a message."""
    if sum(len(block.text) for block in blocks) > _SHORT:
        return
    lines = [title, *(block.text for block in blocks)]
    targets = [anchor.target for block in blocks for anchor in block.anchors]
    if any(map(_CLIPPER_ERROR.search, [*lines, *targets])):
        raise Unreadable(
            "It holds the Web Clipper's error message; update Obsidian and clip the page again."
        )
    if not url:
        return  # The user's own words.
    for cause, signs in _WALLS.items():
        rest = [line for line in lines if not re.search(signs, line, re.I)]
        prose = sum(len(line) for line in rest if len(line) > 80)
        if len(rest) < len(lines) and prose < _REAL_PROSE:
            raise Unreadable(f"It holds {cause}.")
