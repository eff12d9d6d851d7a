"""`source`: a source cannot be read, or waits for the user.

These findings are about the work in hand, which no view of the vault shows, so they are made here
and not in `checks/`.
"""

from collections.abc import Iterator
from posixpath import basename

from msgspec.structs import replace

from wikitend.app.edit_history import banned_by_mistake
from wikitend.app.following import MOST_GONE_UNASKED
from wikitend.app.intake import WHY_MODEL_NEEDED, Route
from wikitend.app.review import lost_work
from wikitend.app.tended_vault import TendedVault
from wikitend.catalog import RawFile
from wikitend.checks.check import box, record
from wikitend.core import actions, layout
from wikitend.core.decision import APPROVED, COMMIT_SECRET, DISMISSED, FOLDER, IGNORED
from wikitend.core.finding import MINOR, Choice, Excerpt, Finding, Group, finding_id
from wikitend.core.wording import counted
from wikitend.errors import Unreadable
from wikitend.pages.decisions_note import decide, revoke
from wikitend.pages.draft import Draft
from wikitend.pages.page_names import CLIPPER_FOLDER
from wikitend.plans import adopt
from wikitend.plans.follow import plan_follow
from wikitend.plans.ingest import may_commit
from wikitend.plans.retract import plan_retraction
from wikitend.plans.view import WikiView
from wikitend.sources import read_source
from wikitend.text.secrets import MASK
from wikitend.vault.files import passed_over

CLIPS_PRICED = 50
_SHOWN_BEFORE_A_SECRET = 40  # Characters.
_PICTURES = Group("pictures and scans hold no text", is_minor=True)
_UNFILLED = Group("files are waiting for their text", is_minor=True)
_UNREADABLE = Group("files cannot be read")
_SECRETS = Group("files seem to hold a password or key")  # Each is to be looked at by itself.
_SIGNED_LINKS = Group("clips have a link that seems to hold a key", "Commit them", is_minor=True)
_FAILED = Group("sources could not be ingested")
_CHANGED = Group("sources have changed since you left them out", "Read them again")
_UNAPPROVED = Group("sources wait for your approval", "Read them all")


def _read_again(view: WikiView, draft: Draft, path: str) -> None:
    for digest, ignored in view.decisions.all(IGNORED).items():
        if ignored == path:
            revoke(draft, IGNORED, digest)
    draft.describe(actions.REVIEW, f"Read {path} again")


def _commit_secret(view: WikiView, draft: Draft, path: str, digest: str) -> None:
    decide(draft, COMMIT_SECRET, digest, f"Commit {path} as it is.")
    draft.carry(path)
    draft.describe(actions.REVIEW, f"Commit {path} as it is")


def _retract(view: WikiView, draft: Draft, pages: tuple[str, ...]) -> None:
    plan_retraction(view, draft, *pages)


def notices(ws: TendedVault) -> list[str]:
    """Says why work waits, for the top of the review note."""
    found = ws.model_queue.notices() if ws.model else []
    for question in _existing_wiki(ws):
        found.append("Sources wait until you choose how to treat the wiki that is already here.")
        if ws.decisions.has(DISMISSED, question.id):
            found[-1] += f" To be asked again, delete the line about it in {layout.DECISIONS}."
    if len(ws.intake.missing()) < len(ws.intake.survey.missing):
        found.append("A source folder is missing. Nothing is taken out of the wiki meanwhile.")
    return found


def findings(ws: TendedVault) -> list[Finding]:
    """Lists the findings about sources. It is cheap enough for after each ingest."""
    intake, view = ws.intake, ws.view
    found = [*_existing_wiki(ws), *_gone(ws), *_clipper_folder(ws), *_linked_from_outside(ws)]
    mistaken_bans = banned_by_mistake(ws.vault, view)
    found += lost_work.findings(view, intake.survey.strayed, mistaken_bans)
    for file in intake.survey.unreadable:
        if file.unfilled:
            found.append(_about(file, "is waiting for its text", file.problem, _UNFILLED, 0.5))
        else:
            found.append(_about(file, "cannot be read", file.problem, _UNREADABLE))
    for file in intake.survey.forgotten:
        again = box("Read it again", _read_again, file.path)
        found.append(_about(file, "has changed since you left it out", "", _CHANGED, 1, again))
    for file in intake.routed(Route.FAILED):
        found.append(_about(file, "could not be ingested", intake.failures[file.digest], _FAILED))
    for file in intake.routed(Route.NEEDS_MODEL):
        found.append(_about(file, "holds no text", WHY_MODEL_NEEDED, _PICTURES, 0.5))
    for file in intake.routed(Route.NEEDS_TICK):
        read = box("Read it", record, APPROVED, file.digest, f"Read {file.path}", "")
        words = f"Leave {file.path} out of the wiki"
        skip = box("Leave it out", record, IGNORED, file.digest, words, file.path)
        found.append(
            _about(file, "waits for your approval", file.title, _UNAPPROVED, 2, read, skip)
        )
    for file in ws.catalog.raw_files():
        if not may_commit(view, file):
            found.append(_holding_secret(ws, file))
    if ws.model:
        found += ws.model_queue.findings([file.path for file in intake.routed(Route.MODEL)])
    return found


def _about(
    file: RawFile, state: str, detail: str, group: Group, weight: float = 1, *choices: Choice
) -> Finding:
    return Finding(
        finding_id("source", file.path, file.digest or str(file.size), state),
        "source",
        (file.path,),
        f"{basename(file.path)} {state}" + (f". {detail}" if file.problem else ""),
        detail="" if file.problem else detail,
        choices=choices,
        weight=weight,
        group=group,
    )


def _holding_secret(ws: TendedVault, file: RawFile) -> Finding:
    """Quotes what leads up to the secret. A token in a link, as clips often have, is minor."""
    why = "It is masked in pages and prompts, and the file is kept out of git."
    commit = box("Commit the file as it is", _commit_secret, file.path, file.digest)
    finding = _about(file, "seems to hold a password or key", why, _SECRETS, 3, commit)
    text = "" if file.problem else ws.catalog.document(file.path).text
    before, is_masked, _ = text.partition(MASK)
    if is_masked:
        lead_in = before.rpartition("\n")[2][-_SHOWN_BEFORE_A_SECRET:]
        return replace(finding, excerpts=(Excerpt(lead_in + MASK, file.path),))
    return replace(finding, weight=MINOR, group=_SIGNED_LINKS) if file.url else finding


def _urgent(name: str, paths: list[str], message: str, detail: str, *choices: Choice) -> Finding:
    """Makes a finding that holds other work up. `name` tells its id from that of another sort."""
    identity = finding_id("source", *(name for _ in choices), *paths)
    return Finding(
        identity, "source", tuple(paths), message, detail=detail, choices=choices, weight=4
    )


def _existing_wiki(ws: TendedVault) -> Iterator[Finding]:
    if not adopt.awaits_adoption(ws.view):
        return
    unread = ws.intake.survey.unread
    in_wiki, elsewhere = adopt.count_matched(ws.view, unread)
    folders = " and ".join(f"{folder}/" for folder in ws.source_folders)
    said = [f"{counted(len(unread), 'source')} in {folders} would be read."]
    if in_wiki:
        said.append(
            f"{counted(in_wiki, 'already has', 'already have')} a note, which would get a summary "
            "under its title, quoted claims at its end and a few properties."
        )
    if elsewhere:
        said.append(
            f"{counted(elsewhere, 'already has', 'already have')} a note outside wiki/, which "
            f"stays as it is; the quoted claims would go on a page in {layout.SOURCES}/."
        )
    said.append(
        "A topic that has a page, by title or alias, would get cited facts at the end of that "
        "page, and other topics new pages. No text of yours is changed, and the command deinit "
        "takes it all out again."
    )
    yield _urgent(
        "adopt",
        [layout.INDEX],
        f"Carry on the wiki of {len(adopt.their_pages(ws.view))} pages that is already here?",
        " ".join(said),
        box("Carry it on", adopt.adopt_wiki, False),
        box("Only link to my pages, and add nothing to them", adopt.adopt_wiki, True),
    )


def _gone(ws: TendedVault) -> Iterator[Finding]:
    why = "If they are only away, as in a sync that has not finished, do nothing."
    if len(missing := ws.intake.missing()) > MOST_GONE_UNASKED:
        pages = sorted(source.path for source in missing)
        retract = box("I deleted them; take their claims out", _retract, tuple(pages))
        yield _urgent("retract", pages, f"{len(pages)} sources have gone at once", why, retract)
    if pages := ws.intake.pages_gone:
        accept = box("I deleted them; do not make them again", plan_follow, tuple(pages))
        yield _urgent("follow", pages, f"{len(pages)} wiki pages have gone at once", why, accept)


def _linked_from_outside(ws: TendedVault) -> Iterator[Finding]:
    for folder in ws.source_folders:
        for path in passed_over(ws.root, folder):
            yield Finding(
                finding_id("source", path, "link"),
                "source",
                (path,),
                f"{path} is a symbolic link, so what it leads to is not read",
                detail="Only files in the vault are sources. Copy or move them here instead.",
                weight=2,
            )


def _clipper_folder(ws: TendedVault) -> Iterator[Finding]:
    if CLIPPER_FOLDER in ws.source_folders or not (clips := ws.catalog.notes(CLIPPER_FOLDER)):
        return
    cost = "They would be read offline, at no cost."
    if ws.model:
        from wikitend.editors.model.estimate import extent_of, likely_dollars

        sample, dollars = clips[:: 1 + len(clips) // CLIPS_PRICED], 0.0
        for clip in sample:
            try:
                extent = extent_of(ws.root, read_source(ws.root, clip.path))
            except Unreadable:
                continue
            dollars += likely_dollars(ws.model.client.endpoint, extent, batched=False)
        dollars *= len(clips) / len(sample)
        cost = f"Having {ws.model.name} read them costs about ${max(dollars, 0.01):,.2f}."
    words = f"Use {CLIPPER_FOLDER}/ as a source folder"
    yield _urgent(
        "read-folder",
        [CLIPPER_FOLDER],
        f"Use the {counted(len(clips), 'clip')} in {CLIPPER_FOLDER}/ as sources?",
        f"{cost} The files stay where they are, unchanged, and so do later clips.",
        box(f"Read {CLIPPER_FOLDER}/", record, FOLDER, CLIPPER_FOLDER, words, ""),
    )
