"""The pages of `tusk serve`, in Chromium, and the history of jobs behind them."""

import gzip
import json
import re
import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import lines, ncdc, wait_until, write
from playwright.sync_api import expect, sync_playwright

MARKUP = '<img src=x onerror="window.ran=1">'
QUIET = "--disable-background-networking --disable-component-update --disable-quic --disable-sync"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program, args=QUIET.split())


@pytest.fixture
def page(browser, server):
    """It fails the test if a script throws, markup runs, or anything comes from elsewhere."""
    with browser.new_context(base_url=server.url) as context:
        opened = context.new_page()
        faults = []
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("request", lambda sent: "//localhost:" in sent.url or faults.append(sent.url))
        yield opened
        assert faults == []
        assert opened.evaluate("window.ran") is None


def column(page, number):
    return page.locator(f"tbody td:nth-child({number})")


def click(page, name, row="", answer=None):
    if answer is not None:
        page.once("dialog", lambda dialog: dialog.accept(answer))
    place = page.get_by_role("row").filter(has_text=row) if row else page
    place.get_by_text(name, exact=True).click()


def saved(page, name):
    with page.expect_download() as download:
        click(page, name)
    return download.value.suggested_filename, download.value.path().read_bytes()


def jobs(server):
    return json.loads(server.ask("GET", "/api/jobs")[1])


def test_empty_pages_say_what_to_do(page):
    page.goto("/")
    for tab, advice in [("Jobs", "wordcount"), ("Tables", "hbase shell"), ("Files", "-put")]:
        click(page, tab)
        expect(page.locator("main")).to_contain_text(advice)
    page.goto("/explorer.html#/none")
    expect(page.locator("main")).to_have_text("File does not exist: /none")


def test_files_come_and_go(page, tusk):
    name = "呐喊 #1+%41?&.txt"
    page.goto("/")
    click(page, "New folder", answer="鲁迅")
    click(page, "鲁迅/")
    expect(page.locator("h1")).to_have_text("hdfs:///鲁迅")
    page.locator("[type=file]").set_input_files(
        [write(name, "我在年青时候"), write(MARKUP, MARKUP)]
    )
    expect(column(page, 1)).to_have_text([MARKUP, name])
    click(page, "Rename", row=MARKUP, answer=name)
    expect(page.get_by_role("alert")).to_contain_text("File exists")
    click(page, MARKUP)
    expect(page.locator("pre")).to_have_text(MARKUP)
    page.go_back()
    click(page, "Delete", row=MARKUP, answer="")
    expect(column(page, 1)).to_have_text([name])
    click(page, "Rename", row=name, answer="自序 +&.txt")
    click(page, "自序 +&.txt")
    expect(page.locator("pre")).to_have_text("我在年青时候")
    assert saved(page, "Download") == ("自序 +&.txt", "我在年青时候".encode())
    assert tusk("hdfs", "dfs", "-ls", "-C", "/鲁迅").decode() == "/鲁迅/自序 +&.txt\n"


def test_previews(page, tusk):
    write("in/a.gz", gzip.compress(b"unpacked\n" * 100_000))
    write("in/cut.gz", gzip.compress(b"text")[:-4])
    write("in/binary", b"\0\xff")
    write(b"in/\xff".decode(errors="surrogateescape"), "a name that is not UTF-8")
    tusk("hdfs", "dfs", "-put", "in", "/")
    sequence = "-Dmapreduce.job.outputformat.class=SequenceFileOutputFormat"
    tusk("wordcount", sequence, "-", "hdfs:///seq", stdin=b"word word")
    for path, text in {
        "/in/a.gz": r"The first 32.0 KiB of its contentsunpacked\s+unpacked",
        "/in/cut.gz": "cannot read",
        "/in/binary": r"0000\s+00 ff",
        "/in/%FF": "a name that is not UTF-8",
        "/seq/part-r-00000": r"word\s2",
    }.items():
        page.goto(f"/#/files{path}")
        expect(page.locator("main")).to_contain_text(re.compile(text))


def test_a_large_folder_has_pages(page, tusk):
    names = [f"{i:03}" for i in range(250)]
    tusk("hdfs", "dfs", "-touchz", *(f"/{name}" for name in names))
    page.goto("/")
    expect(column(page, 1)).to_have_text(names[:100])
    click(page, "Next")
    expect(column(page, 1)).to_have_text(names[100:200])
    page.get_by_label("Skip to a name").fill("24")
    page.keyboard.press("Enter")
    expect(column(page, 1)).to_have_text(names[240:])
    expect(page.locator("main")).to_contain_text("241 to 250 of 250")


def test_a_job_shows_its_phases_counters_and_chart(page, tusk):
    tusk("wordcount", write("in", "b <b> b c\x01 b <b>"), "out")
    page.goto("/#/jobs/")
    click(page, "tusk wordcount in out")
    expect(page.locator("svg text")).to_have_text(["b", "3", "<b>", "2", "c\ufffd", "1"])
    expect(page.locator("table").first).to_contain_text(re.compile("plan.*map.*reduce.*commit"))
    expect(page.get_by_role("row").filter(has_text="Map output records")).to_contain_text("6")
    picture = ElementTree.fromstring(saved(page, "Save as SVG")[1])
    assert [text.text for text in picture.findall("{*}text")][:3] == ["b", "3", "<b>"]


def test_a_chart_takes_any_line_ends_and_says_when_it_is_partial(tusk, server):
    def chart(data):
        tusk("hdfs", "dfs", "-put", "-f", "-", "/a", stdin=data)
        return json.loads(server.ask("GET", "/api/chart?path=/a")[1])

    points = [{"label": "b", "values": [2]}, {"label": "a", "values": [1]}]
    assert chart(b"\xef\xbb\xbfa\t1\r\n \r\nb\t2\r\r")["points"] == points
    assert chart(b"a\t1\nb\ttext\n") is None
    assert [chart(b"a\t1\n" * n)["isPartial"] for n in (1 << 20, (1 << 20) + 1)] == [False, True]
    assert chart(b"a\t1\nb\t2\n" + b"\n" * (5 << 20))["isPartial"]


def test_yearly_extremes_are_lines(page, tusk):
    readings = [ncdc(year, sign * (year - 1800)) for year in range(1901, 1911) for sign in (1, -1)]
    tusk("maxtemp", write("in", lines(readings)), "hdfs:///out")
    page.goto("/#/jobs/")
    click(page, "tusk maxtemp in hdfs:///out")
    click(page, "hdfs://localhost:9000/out")
    expect(column(page, 1)).to_have_text(["_SUCCESS", "part-r-00000"])
    expect(page.locator("polyline")).to_have_count(2)
    expect(page.locator("circle")).to_have_count(20)


def test_running_killed_and_failed_jobs(page, tusk):
    tusk.fails("sort", "--type=int", write("bad", MARKUP), "-")
    page.goto("/#/jobs/")
    with tusk.start("dedup", "-", "-") as process:
        process.stdin.write(b"line\n" * 1000)
        process.stdin.flush()
        expect(column(page, 2)).to_have_text([re.compile("map|plan"), "failed"])
        process.kill()
    expect(column(page, 2)).to_have_text(["killed", "failed"])
    click(page, "tusk sort --type=int bad -")
    expect(page.locator("pre")).to_contain_text(f"64 bits: '{MARKUP}'")


def test_the_history_is_bounded_private_and_holds_no_secrets(tusk, server):
    home = Path(tusk.environment["TUSK_HOME"])
    write("in", "a\n")
    tusk("dedup", "in", "-", env={"TUSK_NO_HISTORY": "1"})
    assert jobs(server) == []
    for _ in range(205):
        tusk("dedup", "in", "-")
    job = """mapred streaming -fs local -D a=hunter1 -Db=hunter2 -cmdenv c=hunter3 -input in \\
        -output out -mapper 'sh -c "env >&2; echo $a $b $c >&2; exit 1"'"""
    assert "hunter1 hunter2 hunter3" in tusk.shell(job).stderr
    wait_until(lambda: jobs(server)[0]["state"] == "failed")
    assert "-D a=… -Db=… -cmdenv c=…" in jobs(server)[0]["command"]
    assert len(jobs(server)) == 200
    assert [path for path in home.glob("jobs/*") if b"hunter" in path.read_bytes()] == []
    assert {path.stat().st_mode & 0o777 for path in (home, home / "jobs")} == {0o700}


def test_a_table_has_pages_prefixes_versions_and_formats(page, tusk):
    write("rows.csv", lines(f"k{i:03},{i - 60},{i}.1" for i in range(120)))
    tusk("import", "rows.csv", "table:t", "--columns", "KEY,f:n:int,f:x:float")
    script = "alter 't', NAME => 'f', VERSIONS => 3; put 't', '中', 'f:n', 'old', 1000\n"
    tusk("hbase", "shell", "-n", stdin=f"{script}put 't', '中', 'f:n', '{MARKUP}'".encode())
    page.goto("/#/tables/")
    click(page, "t")
    expect(page.locator("dl")).to_contain_text("VERSIONS = 3")
    expect(column(page, 2).first).to_have_text(r"\xFF\xFF\xFF\xC4")
    for shown, text in [("hex", "ff ff ff c4"), ("int", "-60")]:
        page.get_by_label("Show f:n as").select_option(shown)
        expect(column(page, 2).first).to_have_text(text)
    page.get_by_label("Show f:x as").select_option("float")
    click(page, "Next")
    expect(column(page, 3)).to_have_text([f"{i}.1" for i in range(50, 100)])
    page.get_by_label("Prefix").fill("中")
    page.get_by_label("Versions").fill("3")
    click(page, "Scan")
    expect(column(page, 2).first).to_contain_text("3 B, so no int")
    page.get_by_label("Show f:n as").select_option("text")
    expect(column(page, 2).locator(".value")).to_have_text([MARKUP, "old"])


def test_a_page_of_another_site_can_neither_read_nor_change(page, tusk, server):
    tusk("hdfs", "dfs", "-put", write("secret.js", "window.ran = 1"), "/")
    attempts = """async (url) => {
        const script = Object.assign(document.createElement("script"), {src: `${url}OPEN`});
        document.head.append(script);
        await new Promise((go) => { script.onload = script.onerror = go; });
        const blindly = {method: "POST", mode: "no-cors"};
        await fetch(`${url}TRUNCATE&newlength=0`, blindly).catch(() => {});
        return fetch(`${url}OPEN`).then((response) => response.text(), () => "refused");
    }"""
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://localhost:{site.server_port}/")
        assert page.evaluate(attempts, f"{server.url}/webhdfs/v1/secret.js?op=") == "refused"
    assert tusk("hdfs", "dfs", "-cat", "/secret.js") == b"window.ran = 1"
