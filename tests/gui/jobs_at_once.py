from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent


def run_jobs_at_once(session, monkeypatch):
    """From now on every job runs as it is submitted, in this process."""

    def at_once(job, *, on_done=silent, on_failed=None, on_ended=silent, **_):
        session.saver.wait()
        try:
            result = job.function(*job.arguments, **job.keywords, **job.relays)
        except NewsdeskError as error:
            (on_failed or session.failed.emit)(error)
        else:
            on_done(result)
        on_ended()

    monkeypatch.setattr(session.jobs, "submit", at_once)
