"""Loads the handlers and their kernels, so that a worker's first job is as quick as its others."""

import pkgutil
from importlib import import_module

import numpy as np

from likemine.cohorts.events import lower_to_first
from likemine.workspace import Workspace
from likemine_cohort import jobs
from likemine_cohort.treatments import count_exposures, find_courses


def warm_up(workspace: Workspace) -> None:
    for module in pkgutil.iter_modules(jobs.__path__):
        import_module(f"{jobs.__name__}.{module.name}")
    # A kernel is compiled for read-only arrays apart from writable ones, and a snapshot's are read-only.
    offsets, column = np.frombuffer(b"", np.int64), np.frombuffer(b"", np.int32)
    nobody = np.empty(0, np.int64)
    lower_to_first(offsets, column, column, np.empty(0, bool), nobody, nobody, nobody)
    count_exposures(offsets, column, nobody, 0)
    find_courses(offsets, column, column, nobody, np.empty(0, np.int32), nobody, nobody, nobody, 0)
