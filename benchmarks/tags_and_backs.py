"""Tags alone, backs alone and both, on simulated sows.

`nine` renders colour frames, and reads them with the shipped networks. `gestation` simulates the
reads. With both there is no log. Backs alone need one, and get a right one for the first day.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import herdmark
from herdmark.core.odds import Share
from herdmark.core.plan import Plan
from herdmark.core.times import DAY_S
from herdmark.core.visits import Decided, Decision
from herdmark.metrics.visits import Truth, score_visits
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.synth.feeder_tags import FeederTags
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.auditing import agreement
from herdmark.workflows.feeders.gathering import gather
from herdmark.workflows.feeders.simulating import simulated_shots, write_simulation
from herdmark.workflows.feeders.visits import settle
from herdmark.workflows.rosters import adopt_roster

PLANS = {
    "nine": Plan(days=6, legible=0.5, lost_tags=1 / 9, lost_after=2),
    "gestation": Plan(
        sows=60, days=110, visits_a_day=2, frames=8, strangers=2, legible=0.2, wrong_reads=0.02,
        lost_tags=0.1,
    ),
}  # fmt: skip


def with_both(simulation: FeederBarn, folder: Path, rendered: bool) -> Path:
    (barn := folder / "both").mkdir()
    (barn / "barn.toml").write_text('zone = "UTC"')
    if rendered:
        write_simulation(simulation, folder, log_days=0)
        herdmark.visits(folder / "frames", barn, roster=folder / "roster.csv")
    else:
        with open_barn(barn, "create") as opened:
            adopt_roster(opened, [herdmark.RosterEntry(sow) for sow in simulation.sows])
            gather(opened, simulated_shots(simulation), herdmark.Watcher())
            settle(opened)
    return barn


def with_backs(simulation: FeederBarn, both: Path) -> Path:
    barn = shutil.copytree(both, both.with_name("backs"))
    with open_barn(barn, "write") as opened:
        opened.transaction.execute("DELETE FROM pictures")
        opened.evidence.reopen()
        settle(opened, simulation.log())
    return barn


def stored(barn: Path, since: float) -> list[Decided]:
    with open_barn(barn, "read") as opened:
        return [visit for visit in opened.decisions.between() if visit.encounter.start >= since]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("barn", choices=PLANS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    plan = replace(PLANS[options.barn], seed=options.seed, clocks_set=True)
    simulation, rendered = FeederBarn(plan), options.barn == "nine"
    since = FIRST_DAY + DAY_S * (1 if rendered else plan.days - 7)
    with TemporaryDirectory() as folder:
        barn = with_both(simulation, Path(folder), rendered)
        both, alerts = stored(barn, since), herdmark.stored_alerts(barn)
        backs = stored(with_backs(simulation, barn), since)
    tags = [replace(visit, decision=Decision(visit.claims.tag, "named")) for visit in both]

    print(f"Simulated, seed {plan.seed}; {'from day 2' if rendered else 'the last week'}")
    truth = Truth(simulation.truth)
    for name, visits in (("Tags alone", tags), ("Backs alone", backs), ("Both", both)):
        score = score_visits(visits, truth, simulation.sows)
        print(
            f"{name:12} {score.right} of {score.visits} rightly named ({score.coverage:.1%}), "
            f"{score.wrong} wrongly (precision {score.precision:.2%})"
        )
    agreed, disagreed = agreement(both)
    low, high = Share(agreed, agreed + disagreed).interval
    print(f"Tag and back agree in {agreed} of {agreed + disagreed} ({low:.1%} to {high:.1%})")
    lost, noticed = FeederTags(simulation).lost, {}
    for alert in (alert for alert in alerts if alert.kind == "tag_lost"):
        if (delay_s := alert.time.timestamp() - lost.get(alert.animal, float("inf"))) > 0:
            noticed[alert.animal] = delay_s
    for sow, at in lost.items():
        after = f"{noticed[sow] / DAY_S:.1f} days later" if sow in noticed else "never"
        hers = score_visits([v for v in both if v.encounter.start > at], truth, [sow])
        print(
            f"{sow} lost her tag on day {(at - FIRST_DAY) / DAY_S + 1:.0f}; noticed {after}; "
            f"named in {hers.right} of {hers.visits} scored visits since"
        )
    kinds = [alert.kind for alert in alerts]
    print(f"False tag_lost: {kinds.count('tag_lost') - len(noticed)} in {plan.days} days")
    print("All alerts:", {kind: kinds.count(kind) for kind in sorted(set(kinds))})


if __name__ == "__main__":
    main()
