import shutil
from dataclasses import replace

import pytest
from feeders import copy_visits, day, files_of, outcome, row_of

import herdmark
from herdmark.backs.gallery import SurfaceGallery
from herdmark.backs.surface import SurfaceBackbone
from herdmark.workflows.feeders.measuring import looked_at


@pytest.fixture(scope="module")
def backs(sows):
    """Each animal's backs, one a visit."""
    backbone, found = SurfaceBackbone(), {}
    for visit in sows.truth:
        looks = [looked_at(depth, backbone)[1] for _, depth in sows.frames(visit)]
        found.setdefault(visit.animal, []).append(
            backbone.join([look for look in looks if look is not None])
        )
    return found


@pytest.fixture(scope="module")
def gallery(sows, backs):
    return SurfaceGallery().enrolled([(sow, back) for sow in sows.sows for back in backs[sow][:4]])


def strangers_visits(sows):
    return sorted(
        (v for v in sows.truth if v.animal in sows.strangers), key=lambda v: v.start - v.end
    )


def current(barn):
    (version,) = (v for v in herdmark.gallery_history(barn) if v.state == "current")
    return version


def test_each_day_makes_a_version(command, barn):
    rows = command("gallery", "history", "--barn", barn).rows
    assert [(r["version"], r["day"], r["state"]) for r in rows] == [
        ("1", "2026-01-05", "earlier"),
        ("2", "2026-01-06", "earlier"),
        ("3", "2026-01-07", "current"),
    ]
    assert "enrolled 401, 408" in rows[0]["change"] and "recalibrated" in rows[2]["change"]


def test_rolling_back_restores_a_version_and_can_itself_be_undone(command, barn):
    first, second, third = herdmark.gallery_history(barn)
    before = outcome(barn)
    for version in (second, first):
        assert command("gallery", "rollback", "--barn", barn).code == 0
        assert current(barn).weights == version.weights
    assert {v.weights for v in herdmark.stored_visits(barn)} == {f"surface {first.weights}"}
    assert command("gallery", "rollback", "--barn", barn).code == 1
    herdmark.rollback(barn, third.version)
    assert (current(barn).weights, outcome(barn)) == (third.weights, before)


def test_naming_one_visit_enrols_a_stranger_until_that_is_rolled_back(command, barn, sows):
    before, (shown, *others) = outcome(barn), strangers_visits(sows)
    at = row_of(barn, shown).start.isoformat()
    assert (
        command(
            "gallery", "enrol", "Nova", "--station", shown.feeder, "--at", at, "--barn", barn
        ).code
        == 0
    )
    assert row_of(barn, shown).basis == "person"
    assert sum(row_of(barn, v).animal == "Nova" for v in others) >= len(others) - 2
    assert all(row_of(barn, v).animal != "Nova" for v in sows.truth if v.animal in sows.sows)
    herdmark.rollback(barn)
    assert outcome(barn) == before


def test_frames_without_a_time_enrol_but_make_no_visit(barn, sows, recorded, tmp_path):
    visits = strangers_visits(sows)
    for i, file in enumerate(files_of(sows, recorded, visits[0])):
        shutil.copy(file, tmp_path / f"{i}.png")
    herdmark.enrol(barn, "Nova", tmp_path, intrinsics=recorded / "frames/intrinsics.json")
    herdmark.rollback(barn)
    assert "Nova" not in {row[3] for row in outcome(barn)}
    herdmark.enrol(barn, "Nova", tmp_path, intrinsics=recorded / "frames/intrinsics.json")
    assert len(outcome(barn)) == len(sows.truth)
    assert sum(row_of(barn, v).animal == "Nova" for v in visits) >= len(visits) - 2


def test_a_retired_animal_keeps_her_past(sows, recorded, tmp_path):
    barn, sow = tmp_path / "b", sows.sows[0]
    early = copy_visits(sows, recorded, [v for v in sows.truth if day(v) < 3], tmp_path / "early")
    herdmark.visits(early, barn, log=recorded / "log.csv")
    herdmark.retire(barn, sow)
    herdmark.visits(recorded / "frames", barn)
    names = {(day(v), row_of(barn, v).animal) for v in sows.truth if v.animal == sow}
    assert names == {(1, sow), (2, sow), (3, None)}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("retire", "nobody"), "not in the gallery"),
        (("rollback", 99), "no version 99"),
        (("enrol", "Nova"), "either her frames"),
        (("enrol", "Nova", "--station", "Camera1", "--at", "2020-01-01T00:00"), "no visit at"),
    ],
)
def test_a_refused_act_changes_nothing(arguments, cause, command, barn):
    before = herdmark.gallery_history(barn)
    run = command("gallery", *arguments, "--barn", barn)
    assert run.code == 1 and cause in run.stderr
    assert herdmark.gallery_history(barn) == before


def test_a_profile_that_fails_on_trusted_visits_is_not_adopted(sows, backs, gallery):
    one, other, third = sows.sows[:3]
    trusted = [(sow, backs[sow][0]) for sow in sows.sows]
    young = replace(
        gallery, profiles={a: replace(p, visits=1) for a, p in gallery.profiles.items()}
    )
    lessons = [(one, back) for back in backs[other][4:]] + [(third, backs[third][5])]
    after = young.recalibrated(lessons, trusted)
    assert after.profiles[one] is young.profiles[one]
    assert after.profiles[third].visits == 2
    assert young.recalibrated(lessons, []).profiles[one].visits > 1


def test_a_saved_gallery_judges_alike(sows, backs, gallery):
    loaded = SurfaceGallery.load(gallery.save())
    assert [loaded.judge(own[-1]) for own in backs.values()] == [
        gallery.judge(own[-1]) for own in backs.values()
    ]


def test_match_needs_one_frame_and_names_no_stranger(command, sows, recorded, tmp_path):
    def place(folder, visit):
        (tmp_path / folder).mkdir(parents=True)
        best = max(files_of(sows, recorded, visit), key=lambda file: file.stat().st_size)
        shutil.copy(best, tmp_path / folder / "0.png")

    for sow in sows.sows:
        place(f"gallery/{sow}", next(v for v in sows.truth if v.animal == sow))
    probes = {f"visit {i}": v for i, v in enumerate(v for v in sows.truth if day(v) == 2)}
    for name, visit in probes.items():
        place(f"probes/{name}", visit)
    run = command("match", "gallery", "probes", "--intrinsics", recorded / "frames/intrinsics.json")
    assert run.code == 0 and run.stdout.startswith("probe,closest,animal,confidence\n")
    assert {row["probe"] for row in run.rows} == set(probes)
    known = [row for row in run.rows if probes[row["probe"]].animal in sows.sows]
    assert all(row["closest"] == probes[row["probe"]].animal for row in known)
    assert all(
        row["closest"] and row["animal"] in ("", probes[row["probe"]].animal) for row in run.rows
    )
    assert sum(bool(row["animal"]) for row in known) >= 0.5 * len(known)
    assert "no intrinsics" in command("match", "gallery", "probes").stderr
