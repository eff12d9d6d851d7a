"""A real vault whose sources are read through the loopback server."""

import time

from wikitend import places
from wikitend.jobs import holds
from wikitend.jobs.model_queue import INTENTS
from wikitend.jobs.workspace import Workspace
from wikitend.vault.setup import set_up


def clip(title, text="", properties=""):
    text = text or f"{title} is a harbour town. {title} has a stone quay and a fish market."
    return f"---\ntitle: {title}\n{properties}---\n{text}\n"


class ModelVault:
    def __init__(self, root):
        self.root = root
        self.lines = []
        root.mkdir(exist_ok=True)
        set_up(root)
        self.ws = Workspace(root, self.lines.append)

    def restart(self):
        self.ws.close()
        self.ws = Workspace(self.root, self.lines.append)

    def configure(self, toml):
        (places.private_folder(places.user_config()) / "config.toml").write_text(toml)
        self.ws.reload()

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def drop(self, *titles):
        for title in titles:
            self.write(f"raw/{title}.md", clip(title))

    def catch_up(self):
        self.ws.catalog.refresh()
        while self.ws.intake.step(patient=False):
            pass

    def run_until(self, condition):
        """Steps as the daemon does."""
        self.ws.catalog.refresh()
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            if not self.ws.intake.step():
                time.sleep(0.005)

    def editors(self):
        """Who read each source, by its title."""
        return {source.title: source.editor for source in self.ws.catalog.knowledge.sources()}

    def findings(self):
        return holds.findings(self.ws)

    def notices(self):
        return " ".join(holds.notices(self.ws))

    def tick(self, label):
        choices = (choice for finding in self.findings() for choice in finding.choices)
        [intent] = [choice.intent for choice in choices if choice.label.startswith(label)]
        self.ws.commit(lambda draft: INTENTS[intent.verb](self.ws, draft, *intent.arguments))

    def pages(self):
        files = sorted((self.root / "wiki").rglob("*.md"))
        return {str(file.relative_to(self.root)): file.read_text() for file in files}
