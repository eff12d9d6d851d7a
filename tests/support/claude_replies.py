"""A stand-in for a model, by rule: it gives replies of the right form and the usual size."""

import re

MOST_CLAIMS = 45


def texts_of(body):
    yield body.get("system", "")
    for turn in body["messages"]:
        content = turn["content"]
        for block in [{"text": content}] if isinstance(content, str) else content:
            yield block.get("text") or str(block.get("content") or block.get("input") or "")


def inside(tag, body):
    """What the user's turn has between these tags."""
    found = re.search(rf"<{tag}>\n(.*?)\n</{tag}>", "\n".join(list(texts_of(body))[1:]), re.S)
    return found[1] if found else ""


def stand_in(body):
    asked = body.get("system", "") + str(body.get("output_config", ""))
    if "defines" in asked and inside("source", body):
        return reading(body)
    if "verdicts" in asked and (inside("statements", body) or inside("names", body)):
        return rulings(body)
    if "differences" in asked and inside("page", body):
        return articles(body)
    if schema := body.get("output_config", {}).get("format", {}).get("schema"):
        empty = {"array": [], "string": "", "boolean": False, "integer": 0}
        return {name: empty[field["type"]] for name, field in schema["properties"].items()}
    return "A plain answer."


def reading(body):
    """A sentence is a claim: about X if it opens with "X is" or "X has", else the title."""
    head, _, text = inside("source", body).partition("\n\n")
    title = re.search(r"Title: (.*)", head)[1]
    pictured = "This source is a picture" in str(body)
    numbered = re.findall(r"\[(\d+)\] (.*?)(?= \[\d+\] |$)", text, re.M)
    sentences = [(int(number), each) for number, each in numbered if len(each) > 20]
    claims = []
    for number, sentence in (
        [(0, f"{title} is a sign on a wall.")] if pictured else sentences[:MOST_CLAIMS]
    ):
        subject = re.match(r"(?:The )?([A-Z]\w{3,}(?: \w+)?) (?:is|has) ", sentence)
        claims.append(
            {
                **({"quote": sentence, "page": 1} if pictured else {"sentences": [number]}),
                "text": sentence,
                "topics": [subject[1] if subject else title],
                "date": "",
                "defines": bool(subject) and " is a" in sentence,
            }
        )
    names = dict.fromkeys((title, *(claim["topics"][0] for claim in claims)))
    return {
        "title": title,
        "summary": f"What is known of {title}.",
        "author": "",
        "cite": "",
        "takeaways": [],
        "scope": "",
        "topics": [
            {"name": name, "kind": "entity", "aliases": [], "main": name == title} for name in names
        ],
        "claims": claims,
    }


def rulings(body):
    """Statements repeat if they are equal, and conflict if only their digits differ."""
    said = dict(re.findall(r"^([NW]\d+) (.*)", inside("statements", body), re.M))
    verdicts = [
        {
            "new": new,
            "old": old,
            "relation": "repeats" if said[new] == said[old] else "conflicts",
            "reason": "" if said[new] == said[old] else "the figures differ",
        }
        for new, olds in re.findall(r"^(\w+): (.*)", inside("compare", body), re.M)
        for old in olds.split()
        if re.sub(r"\d+", "", said[new]) == re.sub(r"\d+", "", said[old])
    ]
    return {"names": [], "verdicts": verdicts}


def articles(body):
    """The first statement of a page is its lead, and the others make one section."""
    said = dict(re.findall(r"^\[(\d+)\] (?:\(.*?\) )?(.*)$", inside("statements", body), re.M))
    pages = []
    for page in re.findall(r"<page>\n(.*?)\n</page>", "\n".join(list(texts_of(body))[1:]), re.S):
        numbers = " ".join(re.findall(r"^(?:Its own|Also about it): (.*)", page, re.M)).split()
        if "stands above the articles" in page:
            told = "\n".join(re.findall(r"(?s)<article>\n(.*?)</article>", "".join(texts_of(body))))
            said = numbers = {n: text.strip() for text, n in re.findall(r"(.*?\.)\[(\d+)\]", told)}
        sentences = [f"{said[number]}[{number}]" for number in numbers]
        lead = "" if "\n(lead)\n" in page or not sentences else sentences.pop(0)
        kept = re.findall(r"^## Details\n(.*\])$", page, re.M)
        pages.append(
            {
                "page": int(re.match(r"Page (\d+)", page)[1]),
                "lead": lead,
                "sections": [{"heading": "Details", "text": " ".join(kept + sentences)}],
                "differences": "",
                "connections": [],
                "questions": [],
                "asides": "",
                "properties": [],
            }
        )
    return {"pages": pages}
