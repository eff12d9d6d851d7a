"""Runs one of lint's checks on a real vault, and applies its choices as a tick would."""


def check(wiki, module, kind=None):
    wiki.catch_up()
    found = [f for f in module.findings(wiki.ws) if not wiki.ws.decisions.has("dismissed", f.id)]
    for finding in found:
        again = {other.id: other for other in module.findings(wiki.ws, finding.paths)}
        assert again[finding.id].choices == finding.choices  # Or a tick would be refused.
    return [finding for finding in found if kind in (None, finding.kind)]


def tick(wiki, module, finding, label):
    [intent] = [choice.intent for choice in finding.choices if choice.label.startswith(label)]
    plan = module.INTENTS[intent.verb]
    assert wiki.ws.commit(lambda draft: plan(wiki.ws, draft, *intent.arguments))
