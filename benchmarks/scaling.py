"""Time each command on several kinds of video, and on inputs that are small and ten times as large.

Arguments choose among start, films, feeders and pens.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from timing import timed

FOLDER = Path("build/benchmark/scaling")
BARN = FOLDER / "barn"


def show(title: str, *commands: list[object], runs: int = 1) -> None:
    figures = (timed(*command, runs=runs) for command in commands)
    print(f"{title:28}", *(f"{s:7.2f} s {mb:5.0f} MB" for s, mb in figures), flush=True)


def start() -> None:
    for command in (["--help"], ["roster", "suggest", 20]):
        show(" ".join(map(str, command)), command, runs=3)


def films() -> None:
    print("40 s of 24 pigs: read --fps 5, detect --fps 5, track, inspect")
    for film in sorted((FOLDER / "films").iterdir()):
        shutil.rmtree(BARN, ignore_errors=True)
        tables = ([command, film, "--fps", 5] for command in ("read", "detect"))
        show(film.stem, *tables, ["track", film, "--barn", BARN], ["inspect", film])


def feeders() -> None:
    print("50 sows, 10,000 depth frames and 100,000 log rows; and ten times as many of each")
    folders = [FOLDER / "feeders/50", FOLDER / "feeders/500"]
    for folder in folders:
        shutil.rmtree(folder / "barn", ignore_errors=True)
    for title, command in {
        "inspect": "inspect {}/frames",
        "roster check": "roster check {}/roster.csv",
        "visits": "visits {}/frames --log {}/log.csv --roster {}/roster.csv --barn {}/barn",
        "visits, the same again": "visits {}/frames --barn {}/barn",
        "visits, the long log": "visits --log {}/long-log.csv --barn {}/barn",
        "export visits": "export visits --barn {}/barn",
        "export alerts": "export alerts --barn {}/barn",
        "gallery retire": "gallery retire 401 --barn {}/barn",
        "report": "report --barn {}/barn",
    }.items():
        show(title, *(command.replace("{}", str(folder)).split() for folder in folders))


def pens() -> None:
    print("A day of 24 pigs, and ten days")
    for command in (
        *(f"export positions --format {form}" for form in ("csv", "parquet", "mot")),
        *(f"export {table}" for table in ("reads", "days", "contacts", "gaps")),
        "report",
        "track",
    ):
        show(command, *([*command.split(), "--barn", FOLDER / f"pens/{days}"] for days in (1, 10)))


if __name__ == "__main__":
    # In a process of its own, since a child's peak memory includes ours.
    subprocess.run([sys.executable, Path(__file__).with_name("large_inputs.py")], check=True)
    for job in (start, films, feeders, pens):
        if job.__name__ in sys.argv or len(sys.argv) == 1:
            job()
