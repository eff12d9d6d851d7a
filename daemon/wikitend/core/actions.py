"""Names the actions that open a commit's subject. History is read by them, so they never change."""

FOREIGN = ""  # A commit that we did not make.
EDIT = "edit"  # The user's edits, as we commit them.
BY_HAND = (FOREIGN, EDIT)

INIT, DEINIT, TAKEOVER = "init", "deinit", "takeover"
MIGRATE = "migrate"
INGEST, FORGET, RETRACT = "ingest", "forget", "retract"
GATHER = "page"  # Passages were gathered for a page that was asked for.
ARTICLE = "article"  # A model wrote or revised pages.
RENAME, MERGE, ARCHIVE, RESTORE = "rename", "merge", "archive", "restore"
ASK, REMEMBER, WRITE, APPEND = "ask", "remember", "write", "append"
REVIEW, DISMISS, UNDO = "review", "dismiss", "undo"

FOLLOW, MOVE = "follow", "move"  # These only follow something that the user did.

NOTE, LINT, HEALTH, OVERVIEW = "note", "lint", "health", "overview"
REPORTS = (NOTE, LINT, HEALTH, OVERVIEW)  # These only bring notes about the wiki up to date.
