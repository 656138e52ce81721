import time


def wait_for(condition, timeout=60):
    """Poll until `condition()` is true, and return its value. For work in a detached process."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still false after {timeout} s: {condition}")
        time.sleep(0.05)
    return value
