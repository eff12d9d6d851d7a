"""What wikitend does to a vault. Each job plans a change; the one writer applies it.

Every plan:  workspace (commits it), view (the wiki as it would be), bookkeeping, tending, faults.
Sources:     survey (what changed), intake (what is next), holds (what waits), model_queue/,
             read_ahead, consult, docket, ingest, add, retract, adopt, catch_up.
Pages:       topics (`settle`), pages, placement (which page, and its name), links.
The user:    upkeep (their edits), hand (their deletions), moves, rename, relink, undo.
Reports:     lint/, review/, health, status, searches, usage.
Agents:      ask/, chat, remember, files, sharing.
"""
