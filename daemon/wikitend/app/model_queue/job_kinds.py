"""Lists the kinds of background job, and finds the jobs that are due."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wikitend.app.model_queue.jobs import Job
from wikitend.app.model_queue.judging import JudgePairs
from wikitend.app.model_queue.summing_up import SumUp
from wikitend.app.model_queue.writing import WriteArticles
from wikitend.app.workspace import Workspace
from wikitend.core.durable_store import Records

# In the order in which they are done, once sources are read.
JOB_KINDS: list[type[Job]] = [JudgePairs, WriteArticles, SumUp]
REST_SECONDS = 3 * 86_400


def due_jobs(ws: Workspace, model: str, kinds: Sequence[type[Job]] = ()) -> list[Job]:
    """Returns the jobs that are due, without those that are resting for this model."""
    jobs = [job for kind in kinds or JOB_KINDS for job in kind.due(ws)]
    resting = _resting(ws.root).all() if jobs else {}
    return [job for job in jobs if resting.get(f"{model} {job.key}", 0) < time.time()]


def commit_job(ws: Workspace, job: Job, result: Any, model: str, agent: str = "") -> str:
    """Commits a job's result. A job that is then still due rests, or it would run without end."""
    said = job.commit(ws, result, agent)
    if job in job.due(ws):
        rest(ws.root, job, model)
    return said


def rest(root: Path, job: Job, model: str) -> None:
    """Keeps a job from this model for some days."""
    resting, now = _resting(root), time.time()
    resting.delete(*(key for key, until in resting.all().items() if until < now))
    resting.put(f"{model} {job.key}", now + REST_SECONDS)


def _resting(root: Path) -> Records[float]:
    return Records(root, "resting jobs", float)
