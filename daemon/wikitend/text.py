"""Small things that every layer does to text. Imported on every command, so it stays light."""


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def well_formed(text: str) -> str:
    """Arguments and JSON can hold half a surrogate pair, which nothing can store or send."""
    return text.encode(errors="replace").decode()
