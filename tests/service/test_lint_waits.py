import os
import time

from tests.support.claude_server import ClaudeServer
from tests.support.daemon import Daemon, quick_vault
from tests.support.wiki import BARRAGE, HAVEN, clip
from wikitend.service.routine import LULL_SECONDS


def test_a_lint_does_not_start_while_a_model_reads_a_clip(tmp_path):
    root = quick_vault(tmp_path / "vault", lint={"after_changed_lines": 1})
    with ClaudeServer() as server, Daemon(root, env=os.environ | server.environment) as daemon:
        (root / "raw/Barrage.md").write_text(clip("Orvane barrage", BARRAGE))
        daemon.until_said("Ingested raw/Barrage.md")
        server.open.clear()
        asked = len(server.requests)
        (root / "raw/Haven.md").write_text(clip("Kestrel Haven", HAVEN))
        daemon.until(lambda: any("fishing town" in each.text for each in server.requests[asked:]))
        before = len(server.requests), daemon.said.count("Linted")
        time.sleep(LULL_SECONDS + 0.5)
        assert (len(server.requests), daemon.said.count("Linted")) == before
        server.open.set()
        daemon.until_said("Ingested raw/Haven.md")
        daemon.until_said("Linted", before[1] + 1)
