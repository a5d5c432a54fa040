"""`herdmark init`."""

from pathlib import Path

from herdmark.formats.settings_edits import write_new_settings
from herdmark.store.database import FILE
from herdmark.workflows.barn import open_barn, own_zone
from herdmark.workflows.watching import PathLike


def init(barn: PathLike) -> Path:
    """Write a commented `barn.toml`, and give its path. One that is there is left alone."""
    path = Path(barn, "barn.toml")
    if Path(barn, FILE).exists():
        with open_barn(Path(barn), "read") as opened:
            zone = opened.zone
    else:
        zone = own_zone()
    write_new_settings(path, zone.key)
    return path
