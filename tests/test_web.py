"""The service's API and its guards, on a barn that names no source."""

import csv
import http.client
import io
import shutil
import stat
from datetime import UTC, datetime

import pytest
from loopback import Served, until
from scripted import clips, pacing, store

import herdmark
from herdmark.formats.settings_file import load_settings

TOKEN = "a long enough token"
START = datetime(2026, 1, 9, 8, tzinfo=UTC).timestamp()
HOSTILE = "=<img src=x onerror=alert(1)>'; DROP TABLE visits; -- #+/ü"


@pytest.fixture(scope="module")
def served(whole_barn, tmp_path_factory):
    """Besides the film, camera `lane` has 76 and 77, and a pig whose tag is never read."""
    barn = shutil.copytree(whole_barn, tmp_path_factory.mktemp("web") / "barn")
    reads = [(second, pig, tag) for second in range(1, 9) for pig, tag in enumerate(("76", "77"))]
    store(barn, clips([pacing(y) for y in (100, 300, 500)], 120, reads, start=START), "lane")
    (barn / "barn.toml").write_text('# mine\n[cameras.lane]\npen = "9"  # keep\n')
    with Served(barn) as running:
        until(lambda: running.get("/api/cameras/lane")["scene"])
        yield running


def at(second):
    return datetime.fromtimestamp(START + second, UTC).isoformat()


def lane(served, second):
    """Its pigs, from the top down."""
    scene = served.get("/api/cameras/lane", at=at(second))["scene"]
    return sorted(scene["pigs"], key=lambda pig: pig["box"][1])


def names(served, second):
    return [pig["animal"] for pig in lane(served, second)]


def test_animals_are_those_of_the_tables(served):
    animals = {row["animal"]: row for row in served.get("/api/animals")}
    hers = [v for v in herdmark.stored_visits(served.barn) if v.animal == "401"]
    assert datetime.fromisoformat(animals["401"]["last_fed"]).timestamp() == pytest.approx(
        hers[-1].end.timestamp(), abs=0.01
    )
    assert (animals["27"]["camera"], animals["27"]["last_fed"]) == ("pen1", None)
    assert sum(day["visits"] for day in served.get("/api/animals/401")["days"]) == len(hers)
    (day,) = [row for row in herdmark.stored_days(served.barn) if row.animal == "27"]
    assert served.get("/api/animals/27")["days"][0]["named_s"] == pytest.approx(day.named_s)
    assert "/api/animals" in served.get("/openapi.json")["paths"]
    assert served.figure("healthy") == 1


def test_today_lists_who_has_not_fed_and_who_has_not_been_seen(served):
    rows = [{"tag": tag, "pen": "sows"} for tag in ("401", "408", "415", "422", "429", "999")]
    rows += [{"tag": tag, "pen": "9"} for tag in ("76", "77", "78")]
    rows += [{"tag": str(tag), "pen": "1"} for tag in range(27, 30)]
    served.web.put("/api/roster", json=rows).raise_for_status()
    today = served.get("/api/today")
    assert [[a["animal"] for a in today[key]] for key in ("not_fed", "not_seen")] == [
        ["999"],
        ["78"],
    ]


def test_the_longest_doubt_is_named_along_its_track_and_undone(served):
    doubts = served.get("/api/doubts")
    assert [d["seconds"] for d in doubts] == sorted((d["seconds"] for d in doubts), reverse=True)
    doubt = next(d for d in doubts if d["device"] == "lane")
    assert (doubt["why"], round(doubt["seconds"])) == ("a pig with no name", 120)
    act = served.post(f"/api/tracks/{doubt['key']}/name", animal="Berta", end=at(10))
    until(lambda: names(served, 115) == ["76", "77", "Berta"])
    assert all(d["device"] != "lane" for d in served.get("/api/doubts"))
    served.post(f"/api/acts/{act['id']}/undo")
    until(lambda: names(served, 5) == names(served, 115) == ["76", "77", None])
    assert served.web.post(f"/api/acts/{act['id']}/undo").status_code == 404


@pytest.mark.parametrize(
    ("act", "animal", "after"), [("swap", "77", ["77", "76"]), ("split", None, [None, "77"])]
)
def test_a_swap_and_a_split_hold_from_their_moment_on(served, act, animal, after):
    piece = lane(served, 60)[0]["piece"]
    done = served.post(f"/api/tracks/{piece}/{act}", animal=animal, at=at(60))
    until(lambda: names(served, 110)[:2] == after, 20)
    assert names(served, 2)[:2] == ["76", "77"]
    served.post(f"/api/acts/{done['id']}/undo")
    until(lambda: names(served, 110)[:2] == ["76", "77"])


def test_a_named_stranger_is_enrolled_and_survives_a_rerun(whole_barn, recorded, tmp_path):
    barn = shutil.copytree(whole_barn, tmp_path / "barn")
    with Served(barn) as served:
        (stranger,) = served.get("/api/strangers")
        served.post(f"/api/strangers/{stranger['stranger']}/name", animal=HOSTILE)
        until(lambda: herdmark.gallery_history(barn)[-1].animals == 6)
        assert served.get("/api/strangers") == []
        other = next(v for v in served.get("/api/visits") if v["animal"] == "401")
        served.post(f"/api/visits/{other['key']}/name", animal=None)
        until(lambda: served.get(f"/api/visits/{other['key']}")["basis"] == "person")
        pages = [served.web.get("/animals"), served.web.get("/animal", params={"name": HOSTILE})]
        assert all("&lt;img src=x" in page.text and "<img src=x" not in page.text for page in pages)
        table = served.web.get("/api/export?table=visits").text
        assert f"'{HOSTILE}" in {row["animal"] for row in csv.DictReader(io.StringIO(table))}
        with pytest.raises(herdmark.HerdmarkError, match="serving"):
            herdmark.visits([], barn)
    herdmark.visits(recorded / "frames", barn)
    said = [v.animal for v in herdmark.stored_visits(barn) if v.basis == "person"]
    assert (said.count(HOSTILE), said.count(None)) == (stranger["visits"], 1)


@pytest.mark.parametrize("kind", ["visits", "tracks"])
def test_the_audit_is_blind_and_gives_an_interval(served, kind):
    answers = []
    for typed in ("401", "27", None, "408"):
        question = served.post(f"/api/audit/{kind}/draw")
        assert question == served.post(f"/api/audit/{kind}/draw")
        if question["scene"]:
            assert [pig["animal"] for pig in question["scene"]["pigs"]] == [None]
        assert not {"animal", "claimed", "key"} & set(question)
        answers.append(served.post(f"/api/audit/{kind}/{question['id']}", animal=typed))
    again = served.web.post(f"/api/audit/{kind}/{question['id']}", json={"animal": "1"})
    assert again.status_code == 404
    score, right = (
        served.get(f"/api/audit/{kind}"),
        sum(a["claimed"] == a["answer"] for a in answers),
    )
    assert (score["right"], score["told"], score["untold"]) == (right, 3, 1)
    low, high = score["interval"]
    assert low - 1e-9 <= right / 3 <= high + 1e-9
    assert high - low > 0.5


def test_outlines_go_into_the_settings_and_take_effect(served):
    mask, path = [[0, 0], [1280, 0], [1280, 400], [0, 400]], served.barn / "barn.toml"
    path.chmod(0o640)
    body = {"mask": mask, "zones": {'the "trough"': mask}}
    served.web.put("/api/cameras/lane", json=body).raise_for_status()
    until(lambda: len(lane(served, 60)) == 2)
    assert list(load_settings(path).camera("lane").zones) == ['the "trough"']
    assert ("# keep" in path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (True, 0o640)
    served.web.put("/api/cameras/lane", json={"mask": None, "zones": {}}).raise_for_status()
    until(lambda: len(lane(served, 60)) == 3)


def test_a_download_is_the_commands_export(served, command):
    table = served.web.get("/api/export?table=reads&camera=pen1&first=&last=")
    assert table.text == command("export", "reads", "--barn", served.barn, "--camera=pen1").stdout
    assert len(table.text.splitlines()) > 5


@pytest.mark.parametrize(
    ("method", "address", "body", "code", "cause"),
    [
        ("GET", "/api/animals/nobody", None, 404, "no animal"),
        ("GET", "/api/animals/401?until=0001-01-01", None, 422, "out of range"),
        ("GET", f"/api/tracks/{10**30}", None, 422, "piece"),
        ("GET", "/api/tracks/999999", None, 404, "no piece"),
        ("GET", "/api/export?table=days&camera=--output=x", None, 400, "no camera --output=x"),
        ("GET", "/api/export?table=days&format=mot", None, 400, "cannot be exported"),
        ("POST", "/api/visits/1/name", {"animal": "a\0b"}, 422, "animal"),
        ("PUT", "/api/cameras/lane", {"mask": [[0, 0]], "zones": {}}, 422, "mask"),
        ("PUT", "/api/roster", [{"tag": "1", "colour": "plaid"}], 400, "line 1: expected a colour"),
        ("PUT", "/api/roster/file?name=../herd.xlsx", "nonsense", 400, "../herd.xlsx: not a CSV"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(served, method, address, body, code, cause):
    before = served.get("/api/roster"), served.get("/api/acts")
    answer = served.web.request(method, address, json=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (code, True), answer.text
    assert (served.get("/api/roster"), served.get("/api/acts")) == before


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"origin": "http://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"host": "elsewhere.example", "origin": "http://elsewhere.example"}, 400),
        ({"host": "127.0.0.1.elsewhere.example"}, 400),
    ],
)
def test_another_site_cannot_write(served, headers, code):
    before = served.get("/api/acts")
    answer = served.web.post("/api/visits/1/name", json={"animal": "x"}, headers=headers)
    assert (answer.status_code, served.get("/api/acts")) == (code, before)


def raw(served, method, address, headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", served.port)
    connection.request(method, address, headers=dict(headers))
    return connection.getresponse().status


def test_no_file_can_be_fetched_and_uploads_are_limited(served):
    for address in ("/barn.toml", "/static/../app.py", "/static/%2e%2e/app.py", "/docs"):
        assert raw(served, "GET", address) == 404
    assert raw(served, "GET", f"/static/{served.barn}/barn.toml") == 404
    assert raw(served, "PUT", "/api/roster/file", {"content-length": "20000001"}) == 413
    assert raw(served, "PUT", "/api/roster/file", {"transfer-encoding": "chunked"}) == 411


def test_a_token_guards_everything(barn):
    (barn / "barn.toml").write_text(f'[web]\ntoken = "{TOKEN}"\nhosts = ["Barn.example"]\n')
    with Served(barn) as served:
        web, bearer = served.web, {"authorization": f"Bearer {TOKEN}"}
        for address in ("/", "/api/animals", "/health", "/api/export?table=visits"):
            assert web.get(address, headers={"authorization": "Bearer no"}).status_code == 401
        assert web.get("/", headers={"accept": "text/html"}).headers["location"] == "/login"
        for host, code in (("barn.example:80", 200), ("elsewhere.example", 400)):
            assert web.get("/api/animals", headers={**bearer, "host": host}).status_code == code
        table = web.get("/api/export?table=visits", headers=bearer).text
        assert web.post("/login", json={"token": "no"}).status_code == 401
        cookie = web.post("/login", json={"token": TOKEN}).headers["set-cookie"]
        assert ("HttpOnly" in cookie, TOKEN in cookie + table) == (True, False)
        assert web.get("/api/animals").status_code == 200


def test_it_listens_only_here_unless_there_is_a_token(served, command):
    listening = [c for c in served.processes()[0].net_connections() if c.status == "LISTEN"]
    assert [c.laddr.ip for c in listening] == ["127.0.0.1"]
    for options, cause in (
        ("--host=0.0.0.0", "needs a token"),
        (f"--port={served.port}", "in use"),
    ):
        run = command("serve", "--barn", served.barn, options)
        assert (run.code, cause in run.stderr) == (1, True)


def test_init_writes_settings_whose_examples_are_valid(command, tmp_path):
    assert command("init", "--barn", "new").code == 0
    text = (path := tmp_path / "new/barn.toml").read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert command("doctor", "--barn", "new").code == 0
    lines = [line[2:] if " = " in line or "# [" in line else line for line in text.splitlines()]
    path.write_text(edited := "\n".join(lines).replace('ne = "UTC"', 'zone = "UTC"'))
    settings = load_settings(path)
    assert (list(settings.sources("station")), settings.mqtt.port) == (["feeder1"], 1883)
    assert command("init", "--barn", "new").code == 1
    assert path.read_text() == edited
