"""Text below the level of Markdown: its bytes, its letters and the ends of its lines."""

import hashlib
import re
import unicodedata

# For a character class: the scripts without spaces, or with attached particles.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


def decoded(content: bytes | None) -> str:
    """Decodes a file for reading only: bytes that are not UTF-8 are lost. None gives ""."""
    return (content or b"").decode(errors="replace")


def exact_text(content: bytes | None) -> str | None:
    """Decodes a file for editing: `exact_bytes` gives every byte back, UTF-8 or not."""
    return None if content is None else content.decode(errors="surrogateescape")


def exact_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which a command line or JSON can bring but UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    """Turns each run of spaces, line ends and control characters into one space."""
    return " ".join((text if text.isprintable() else _CONTROL.sub(" ", text)).split())


def unaccented(word: str) -> str:
    """Strips the accents of a Latin word. In other scripts they make other letters, and stay."""
    if word.isascii():
        return word
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
    return bare if bare.isascii() else unicodedata.normalize("NFKC", word)


def letters_of(text: str) -> str:
    """Returns only the letters and digits, in lower case, so that spellings can be compared."""
    return "".join(filter(str.isalnum, text.casefold()))


def digest_of(*parts: str) -> str:
    """Hashes the parts, in hex. Ids on pages are cut from it, so it must never change."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def appended(text: str, lines: str) -> str:
    """Appends `lines` to `text`, on a line of their own and with its line ends."""
    added = lines if text.endswith("\n") else f"\n{lines}"
    return text + added.replace("\n", newline_of(text))


def ends_in_blank_line(text: str) -> bool:
    return text.endswith(("\n\n", "\n\r\n"))
