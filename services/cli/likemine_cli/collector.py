"""Python's garbage collector, set for processes that import much and build large results."""

import atexit
import gc


def collect_seldom() -> None:
    """Walking all that is imported, over and over and again at exit, would double a short command's time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
