"""Which animal is where, and when, from cameras alone."""

from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.pigs import Pig, PigDetection
from herdmark.core.roster import RosterEntry
from herdmark.core.tags import Reading, Spot, TagPose, TagRead
from herdmark.identity.roster import Roster
from herdmark.workflows.detect import detect
from herdmark.workflows.footage import Watcher
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.read import read

__all__ = [
    "HerdmarkError",
    "Pig",
    "PigDetection",
    "Pipeline",
    "Reading",
    "Roster",
    "RosterEntry",
    "Spot",
    "TagPose",
    "TagRead",
    "UnreadableFileError",
    "Watcher",
    "detect",
    "read",
]
