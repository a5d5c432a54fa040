from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from xlsxwriter import Workbook

from herdmark import HerdmarkError
from herdmark.core.visits import Record
from herdmark.formats.feeder_log import load_log
from herdmark.formats.settings_file import LogSettings

START = datetime(2026, 3, 22, 23, 59, 30, tzinfo=UTC).timestamp()


@pytest.fixture
def load(tmp_path):
    def run(content, name="log.csv", zone=UTC, **settings):
        if isinstance(content, str):
            (tmp_path / name).write_text(content)
        else:
            name = "log.xlsx"
            with Workbook(tmp_path / name) as book:
                sheet = book.add_worksheet()
                forms = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}
                for line, row in enumerate(content):
                    for column, cell in enumerate(row):
                        sheet.write(
                            line,
                            column,
                            cell,
                            book.add_format({"num_format": forms.get(type(cell), "General")}),
                        )
        return load_log(tmp_path / name, LogSettings(**settings), zone)

    return run


@pytest.mark.parametrize(
    "content",
    [
        [
            ["SOW ", " FEEDER", "Start", "End"],
            *[["0071", "2B", datetime(2026, 3, 22, 23, 59, 30), datetime(2026, 3, 23, 0, 0, 20)]]
            * 2,
        ],
        "Barn 4\n\nsow;feeder;start;end\n'0071;2B;22.03.2026 23:59:30;23.03.2026 00:00:20\n;;;\n",
        "SOW,FEEDER,Start,End\n0071,2B,3/22/2026 11:59:30 PM,3/23/2026 12:00:20 AM",
        "SOW,FEEDER,Start,End\n0071,2B,2026-03-23T00:59:30+01:00,2026-03-23T00:00:20Z",
        "SOW,FEEDER,Start,End\n0071,2B,46103.999652778,46104.000231481",
    ],
)
def test_gestal_as_people_save_it(content, load):
    assert load(content) == [Record("2B", START, START + 50, "0071")]


def test_nedap_has_durations_grams_and_rows_without_an_animal(load):
    assert load(
        "animal_number,lifenumber,responder,location,visit_time,duration,state,weight,feed_intake\n"
        "15,NA,9840001,101,2026-03-22 23:59:30,50,0,46500,280\n,,0,101,2026-03-23 00:01:30,9,0,0,3"
    ) == [
        Record("101", START, START + 50, "15", 0.28, 46.5),
        Record("101", START + 120, START + 129, None, 0.003),
    ]


def test_fire_has_one_date_even_over_midnight(load):
    assert load(
        "Location, Tag, Date, Entry, Exit, Ent Wt, Ext Wt, Consumed, Weight, Topup Amount\n"
        "7, 35877, 2026/3/22, 23:59:30, 0:00:20, 0.678, 0.478, 0.2, 67.6, 0"
    ) == [Record("7", START, START + 50, "35877", 0.2, 67.6)]


def test_the_french_workbook_is_dated_by_its_ends_and_has_retyped_cells(load):
    assert load(
        [
            [
                "Date_fin",
                "Animal",
                "Parc",
                "Poids_aliment_debut",
                "Poids_aliment_fin",
                "Qte_aliment",
                "Tdebut",
                "Tfin",
            ],
            [
                date(2026, 3, 23),
                4817,
                6,
                "13.37",
                "12.26",
                date(2022, 11, 1),
                time(23, 59, 30),
                time(0, 0, 20),
            ],
            [date(2026, 3, 23), "FILLING", 6, "1", "9", "-8", time(1), time(1, 1)],
            [
                date(2026, 3, 23),
                4817,
                6,
                "9",
                date(2022, 8, 13),
                date(2022, 1, 1),
                time(0, 1, 30),
                time(0, 1, 39),
            ],
        ]
    ) == [
        Record("6", START, START + 50, "4817", 1.11),
        Record("6", START + 120, START + 129, "4817"),
    ]


def test_insentec_is_dated_by_its_name_through_a_clock_change(load):
    rows = [
        (0, "0:03:17", "0:03:27"),
        (7022, "1:58:00", "1:02:00"),
        (7023, "1:05:00", "1:06:00"),
        (7024, "2:10:00", "2:11:00"),
    ]
    text = "\n".join(
        f" 1{cow}, {cow}, 3, {start}, {end}, 10, 8.3, 8.0, TMR, 0.30, 0.0"
        for cow, start, end in rows
    )
    records = load(text, "VR201101.DAT", ZoneInfo("America/Vancouver"))
    times = [
        tuple(f"{datetime.fromtimestamp(t, UTC):%d %H:%M}" for t in (r.start, r.end))
        for r in records
    ]
    assert times == [("01 08:58", "01 09:02"), ("01 09:05", "01 09:06"), ("01 10:10", "01 10:11")]
    assert (records[0].animal, records[0].feeder, records[0].intake_kg) == ("7022", "3", 0.3)


def test_any_other_table_takes_a_mapping(load):
    columns = {
        "animal": "Tier",
        "feeder": "Trog",
        "start": "Beginn",
        "duration_s": "Dauer",
        "intake_g": "Menge",
    }
    text = "Tier;Trog;Beginn;Dauer;Menge;Sow\nA1;2;2026-03-22 23:59:30;0:00:50;12,5;x"
    assert load(text, columns=columns) == [Record("2", START, START + 50, "A1", 0.0125)]
    with pytest.raises(HerdmarkError, match=r"\[log.columns\]"):
        load(text)


def test_grouped_thousands_and_a_row_of_totals(load):
    visit = "2;2026-03-22 06:0{0}:00;2026-03-22 06:0{0}:30".format
    rows = [f"35 877;{visit(0)};1.234", f"35.877;{visit(1)};2.8E+02", "Total;;;;1.514"]
    records = load("\n".join(["sow;feeder;start;end;intake (g)", *rows]))
    assert [(r.animal, r.intake_kg) for r in records] == [("35877", 1.234), ("35877", 0.28)]


def test_day_and_month_are_never_guessed(load):
    text = "sow,feeder,start,end\n1,2,02/03/2026 06:00:00,02/03/2026 06:01:00"
    with pytest.raises(HerdmarkError, match=r"line 2.*day/month or month/day.*day_first"):
        load(text)
    months = [
        datetime.fromtimestamp(load(text, day_first=order)[0].start, UTC).month
        for order in (True, False)
    ]
    assert months == [3, 2]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,soon,later", "line 2: expected a time"),
        ("1,2,06:00:00,06:01:00", "line 2: the visit has no date"),
        ("1,2,2026-03-02 06:00:00,", "line 2: the visit has no end"),
        ("1,2,2026-03-02 06:00:00,2026-03-02 05:00:00", "line 2: the visit ends before it starts"),
        ("", "expected rows"),
    ],
)
def test_a_bad_row_is_named(row, cause, load):
    with pytest.raises(HerdmarkError, match=cause):
        load(f"sow,feeder,start,end\n{row}")
