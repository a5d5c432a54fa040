from datetime import date

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import herdmark
from herdmark import HerdmarkError, Roster, RosterEntry
from herdmark.formats.roster_file import load_roster
from herdmark.synth.pen_video import PenVideo
from herdmark.tags.colour import colour_name

HERD = [
    RosterEntry("007", "Käthe", "red", "1", date(2026, 3, 2), date(2026, 4, 25)),
    RosterEntry("26", "Berta", "green", "1", date(2026, 3, 2)),
]
CLEAN = """tag,animal,colour,pen,from,to
007,Käthe,red,1,2026-03-02,2026-04-25
26,Berta,green,1,2026-03-02,
"""


def load(tmp_path, content):
    path = tmp_path / "roster.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_roster(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "Weaners, spring\n\n" + CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace("tag,animal,colour", " Ear Tag ,ANIMAL,Color").replace("red", "Red"),
        CLEAN.replace("\n26", "\n26.0").replace("007", "'007"),
        CLEAN.replace("2026-03-02", "02.03.2026").replace("2026-04-25", "25.04.2026"),
        CLEAN.replace("2026-03-02", "3/2/2026").replace("2026-04-25", "4/25/2026"),
        CLEAN.replace("2026-03-02", "02/03/26").replace("2026-04-25", "25/04/26"),
        CLEAN.replace("2026-04-25", "46137"),
        CLEAN.replace("2026-03-02", "2 Mar 2026").replace("2026-04-25", "2026/04/25 00:00"),
    ],
)
def test_a_roster_as_people_save_it(tmp_path, content):
    assert load(tmp_path, content) == HERD


def test_a_workbook_with_notes_on_its_first_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "herd.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["Tag", "Animal", "Colour", "Pen", "From", "To"])
        sheet.write_row(3, 1, ["007", "Käthe", "red", 1, date(2026, 3, 2), date(2026, 4, 25)])
        sheet.write_row(4, 1, [26, "Berta", "green", 1, date(2026, 3, 2)])
    assert load_roster(tmp_path / "herd.xlsx") == HERD


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "column named 'tag'"),
        ("26\n27\n", "column named 'tag'"),
        ("tag\n", "lists no tags"),
        ("tag,Tag\n1,2\n", "two columns"),
        ("tag\n26\nA7\n", "line 3: expected a tag"),
        ("tag\n1.200\n", "line 2: expected a tag"),
        ("tag,animal\n,Berta\n", "line 2: expected a tag"),
        ("tag,colour\n26,teal\n", "line 2: expected a colour"),
        ("tag,from\n26,02/03/2026\n", "line 2: '02/03/2026' could be day/month or month/day"),
        ("tag,from\n26,March\n", "line 2: 'March' is not a date"),
        ("tag,from,to\n26,2026-03-02,2026-01-01\n", "is before"),
    ],
)
def test_a_doubtful_roster_names_the_cause(tmp_path, content, message):
    with pytest.raises(HerdmarkError, match=message):
        load(tmp_path, content)


def test_number_lists_keep_leading_zeros():
    tags = [entry.tag for entry in Roster.of_numbers("8-10, 008 - 010;333").entries]
    assert tags == ["8", "9", "10", "008", "009", "010", "333"]


@pytest.mark.parametrize("text", ["", "49-26", "a", "1234567", "0-999999"])
def test_bad_number_lists_are_refused(text):
    with pytest.raises(HerdmarkError, match="numbers"):
        Roster.of_numbers(text)


@given(st.floats(0.01, 0.98), st.floats(0, 1))
def test_a_roster_raises_listed_numbers_and_lowers_their_rivals(listed, share):
    chances = {"38": listed, "58": (1 - listed) * share}
    roster = Roster.of_numbers("26-49")
    sure, rival = roster.confidence("38", chances), roster.confidence("58", chances)
    assert sure > listed
    assert rival <= chances["58"]
    assert sure + rival <= 1 + 1e-9
    assert Roster().confidence("38", chances) == listed


def test_colour_and_dates_can_make_a_shared_number_unique():
    red, blue = RosterEntry("22", colour="red"), RosterEntry("22", colour="blue")
    assert Roster([red, blue]).wearer("22", "red") == red
    assert Roster([red, blue]).wearer("22", None) is None
    reused = [
        RosterEntry("5", "a", last_day=date(2026, 1, 1)),
        RosterEntry("5", "b", first_day=date(2026, 1, 2)),
    ]
    assert Roster(reused).wearer("5", None) is not None


@pytest.mark.parametrize(
    ("content", "given"),
    [
        (None, 2),
        ("tag\n47\n", 1),
        ("tag\n47\n47\n", 2),
        ("tag,animal\n47,a\n47,b\n", 2),
        ("tag\n30\n", 2),
    ],
)
def test_a_number_is_given_twice_only_if_two_animals_may_wear_it(tmp_path, content, given):
    image, _ = PenVideo(["47", "47"], (800, 400), 36).frame(0, 0)
    (tmp_path / "roster.csv").write_text(content or "")
    reads = list(herdmark.read(image, roster=content and tmp_path / "roster.csv"))
    assert [tag.number for tag in reads] == ["47", "47" if given == 2 else None]
    assert reads[0].confidence >= reads[1].confidence


def test_colour_is_the_nearest_of_the_rosters():
    orange = (40, 130, 240)
    assert colour_name(orange) == "orange"
    assert colour_name(orange, {"red", "blue"}) == "red"
    assert colour_name(None, {"red"}) is None


def test_a_roster_past_the_limit_is_refused(tmp_path):
    (path := tmp_path / "herd.csv").write_text("\n".join(["tag", *map(str, range(100_001))]))
    with pytest.raises(HerdmarkError, match="limit of 100,000 rows"):
        load_roster(path)
