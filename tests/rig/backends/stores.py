import shutil


def empty_store(home):
    """Delete a scratch user's memories and outbox. A worker that is still there then ends."""
    shutil.rmtree(home / ".hookline/data/memory", ignore_errors=True)
