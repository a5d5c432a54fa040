"""Rosters, logs and settings as people and spreadsheets leave them, and input past the limits."""

import logging
import shutil
from datetime import UTC, date

import av
import numpy as np
import pytest

import herdmark
from herdmark import HerdmarkError, Roster, RosterEntry
from herdmark.formats.feeder_log import load_log
from herdmark.formats.roster_file import load_roster
from herdmark.formats.settings_edits import save_outlines
from herdmark.formats.settings_file import LogSettings, load_settings
from herdmark.sources.depth_files import load_depth

VISIT = "2026-03-22 06:00:00;2026-03-22 06:01:00"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def test_a_roster_that_a_spreadsheet_took_for_numbers(saved):
    path = saved("tag,animal,pen\n2.6E+01,5401.0,3.0\n\uff12\uff17,Berta,1.00E+00\nTotal,2,\n")
    assert load_roster(path, any_tag=True) == [
        RosterEntry("26", "5401", pen="3"),
        RosterEntry("27", "Berta", pen="1"),
    ]


@pytest.mark.parametrize(
    ("tag", "cause"), [("9.82E+14", "rounded"), ("2026-03-12", "a date"), ("12-Mar", "a date")]
)
def test_a_tag_that_a_spreadsheet_spoiled_is_refused(saved, tag, cause):
    with pytest.raises(HerdmarkError, match=f"line 2: .*{cause}.*as text"):
        load_roster(saved(f"tag\n{tag}"), any_tag=True)
    with pytest.raises(HerdmarkError, match=f"line 2: .*{cause}.*as text"):
        load_log(saved(f"sow;start;end\n{tag};{VISIT}"), LogSettings(), UTC)


@pytest.mark.parametrize("weight", ["1,020.25", "1.020,25", "1 020,25 kg", "1020250g"])
def test_an_amount_may_have_groups_and_a_unit(saved, weight):
    path = saved(f"sow;start;end;weight (kg)\n;;;kg\n7;{VISIT};{weight}")
    assert [record.weight_kg for record in load_log(path, LogSettings(), UTC)] == [1020.25]


def test_a_log_that_lost_its_zeros_names_the_listed_animal():
    roster = Roster([RosterEntry("0071", "Berta"), RosterEntry("05"), RosterEntry("005")])
    assert [roster.animal(tag) for tag in ("71", "5", "05", "8")] == ["Berta", "5", "05", "8"]


def test_a_roster_that_lost_its_zeros_is_pointed_out(picture, saved, caplog):
    with caplog.at_level(logging.WARNING):
        list(herdmark.read(picture, roster=saved("tag\n007\n7\n38")))
        assert not caplog.text
        assert "007" in {tag.number for tag in herdmark.read(picture, roster=saved("tag\n7\n38"))}
    assert caplog.text.count("tag 007 has been read, but the roster has only 7") == 1


def test_settings_in_any_case_and_spelling(saved):
    path = saved(
        'Zone = "america/new york"\n[DEPTH]\nGap_S = "7,5"\n[Stations.Nord]\nUntil = "3.4.2026"\n'
        '[Log.Columns]\nAnimal = "Tier"\n[Cameras.Pen1]\nMask = [[0, 0], [9, 0], [9, 9]]',
        "barn.toml",
    )
    save_outlines(path, "Pen1", [(0, 0), (5, 0), (5, 5)], {})
    settings = load_settings(path)
    assert (settings.zone.key, settings.depth.gap_s) == ("America/New_York", 7.5)
    assert settings.stations["Nord"].until == date(2026, 4, 3)
    assert settings.log.columns == {"animal": "Tier"}
    assert settings.cameras["Pen1"].mask == [(0, 0), (5, 0), (5, 5)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("clock_offset_s = 7,5", "decimal point"),
        ('clock_offset_s = "1,250"', "thousands or decimals"),
        ("until = 25.04.2026", "year-month-day"),
        ('until = "03/04/2026"', "day/month or month/day"),
        ("mirrored = True", "small letters"),
        ("feeder = \u201csecret\u201d", "straight quotation marks"),
        ('source = "C:\\secret"', "single quotation marks"),
        ("feeder = secret", "text in quotation marks"),
        ('pen = "1"\nPen = "2"', "twice"),
    ],
)
def test_a_slip_in_the_settings_is_named_and_not_repeated(saved, line, cause):
    with pytest.raises(HerdmarkError, match=cause) as caught:
        load_settings(saved(f"[stations.a]\n{line}\n", "barn.toml"))
    assert "secret" not in str(caught.value)


def test_paths_may_have_spaces_and_accents(command, recorded, busy_film, tmp_path):
    folder = shutil.copytree(recorded, tmp_path / "Größe der Säue #1")
    film, barn = shutil.copy(busy_film, folder), folder / "étable 100%"
    log = (folder / "log.csv").rename(folder / "Fütterung (März).csv")
    assert command("visits", folder / "frames", "--log", log, "--barn", barn).code == 0
    assert command("track", film, "--barn", barn).code == 0
    assert command("report", "--barn", barn, "-o", folder / "résumé.html").code == 0
    assert {row["file"] for row in command("export", "positions", "--barn", barn).rows} == {film}


def test_input_past_a_limit_is_refused(saved, tmp_path):
    with pytest.raises(HerdmarkError, match="limit of 5,000,000 rows"):
        load_log(saved("sow;start;end" + "\n" * 5_000_001), LogSettings(), UTC)
    np.lib.format.open_memmap(tmp_path / "cloud.npy", "w+", np.float32, (8_500_001, 3))
    with pytest.raises(HerdmarkError, match="limit of 8,500,000 points"):
        load_depth(tmp_path / "cloud.npy", [])
    with av.open(tmp_path / "wide.avi", "w") as film:
        stream = film.add_stream("mjpeg", width=8000, height=5008, pix_fmt="yuvj420p")
        film.mux(stream.encode(av.VideoFrame(8000, 5008, "yuvj420p")))
    with pytest.raises(HerdmarkError, match="limit of 40 megapixels"):
        list(herdmark.detect(tmp_path / "wide.avi"))
