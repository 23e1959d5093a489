"""The web UI's page, in headless Chromium."""

import itertools
import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from web_server import ENDLESS, serving

from tools import sql_cases

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")

MARKUP = "</script><img src=x onerror=document.title=1><!--"
HOSTILE = f"select concat(id, '{MARKUP}') as `{MARKUP}` from range(3)"
BRANCH = "select id % {} as k, count(*) from range(200000) where id > 1 group by k"
SHARED = f"(with a as ({BRANCH.format(99)}) select x.* from a x join a y on x.k = y.k + 1)"
LARGE = " union all ".join([SHARED, *(BRANCH.format(n + 2) for n in range(33))])


@pytest.fixture(scope="module")
def browser():
    flags = [
        *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser):
    """A page that must not throw, break its own policy, or ask anything of another host."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: re.search("401|CONNECTION", m.text) or faults.append(m.text))
        own = ("http://127.0.0.1:", "file:", "data:")
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        yield page
    assert faults == []


@pytest.fixture
def web(binary, tmp_path):
    with serving(binary, tmp_path, "--threads", "1") as server:
        yield server


def sign_in(page, secret):
    page.get_by_label("token").fill(secret)
    page.keyboard.press("Enter")


def test_signing_in_leaves_the_token_nowhere(page, web):
    page.goto(web.address)
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    sign_in(page, web.url)
    expect(page.get_by_text("No queries yet")).to_be_visible()
    page.reload()
    expect(page.get_by_text("No queries yet")).to_be_visible()
    assert web.token not in page.url + page.content() + str(page.context.storage_state())
    assert page.context.cookies() == []


def test_a_query_is_watched_and_canceled_and_names_stay_text(page, web):
    page.goto(f"{web.address}#ticket={web.token}")
    expect(page.get_by_text("No queries yet")).to_be_visible()
    assert page.url == web.address
    with ThreadPoolExecutor() as pool, sql_cases.session(web.url) as spark:
        rows = pool.submit(spark.sql(ENDLESS).collect)
        expect(page.locator("article").get_by_role("progressbar")).to_be_visible()
        expect(page.locator(".node", has_text="Range")).to_contain_text(re.compile(r"\d[MB] rows"))
        page.get_by_role("button", name="Cancel").press("Enter")
        expect(page.locator("article .pill")).to_have_text("canceled")
        assert "OPERATION_CANCELED" in str(rows.exception())
        expect(page.get_by_role("img", name="Cores over time")).to_be_visible()

        spark.conf.set("a.password", "hunter2")
        spark.conf.set("a.note", MARKUP)
        spark.sql(HOSTILE).cache().collect()
        page.get_by_role("link", name=re.compile("select concat")).click()
        expect(page.get_by_label("Statement")).to_have_text(HOSTILE)
        for tab, text in ("Sessions", spark.session_id), ("Cached", MARKUP), ("Settings", MARKUP):
            page.get_by_label("Views").get_by_role("link", name=tab).click()
            expect(page.locator("main", has=page.locator("table"))).to_contain_text(text)
            expect(page.get_by_role("link", name=tab)).to_have_attribute("aria-current", "page")
            assert page.locator("img").count() == 0
        expect(page.get_by_role("row", name="a.password")).to_contain_text("(redacted)")


def test_another_site_can_neither_frame_nor_drive_the_page(browser, binary, tmp_path):
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with (
        serving(binary, tmp_path, "--no-auth", "--threads", "1") as web,
        ThreadingHTTPServer(("127.0.0.1", 0), files) as site,
        ThreadPoolExecutor() as pool,
        sql_cases.session(web.url) as spark,
        browser.new_page() as page,
    ):
        (tmp_path / "index.html").write_text(f"<iframe src='{web.address}'></iframe>")
        threading.Thread(target=site.serve_forever, daemon=True).start()
        pool.submit(spark.sql(ENDLESS).collect)
        web.wait_for_running()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert page.frames[1].locator("#app").count() == 0
        send = "([url, options]) => fetch(url, options).then(r => r.text(), () => 'refused')"
        assert page.evaluate(send, [f"{web.address}api/overview", {}]) == "refused"
        cancel = f"{web.address}api/queries/{web.newest()['id']}/cancel"
        page.evaluate(send, [cancel, {"method": "POST", "mode": "no-cors"}])
        assert web.newest()["state"] == "running"
        site.shutdown()


def test_a_saved_profile_stands_alone_and_works_by_keyboard(page, binary, tmp_path):
    path = tmp_path / "profile.html"
    script = f"set a.password=hunter2; {HOSTILE}; {LARGE}; select 1 / 0"
    result = subprocess.run([binary, "sql", "--profile", path, "-e", script], capture_output=True)
    assert result.returncode == 1 and b"DIVIDE_BY_ZERO" in result.stderr
    assert "hunter2" not in path.read_text() and path.stat().st_mode & 0o077 == 0
    page.goto(path.as_uri())
    expect(page.locator(".failure")).to_contain_text("DIVIDE_BY_ZERO")

    page.keyboard.press("j")
    expect(page.get_by_label("Statement")).to_have_text(LARGE)
    expect(page.locator(".node.costliest")).to_be_in_viewport()
    page.keyboard.press("f")
    expect(page.locator("path.shared")).to_have_count(1)
    boxes = page.locator(".node").evaluate_all("all => all.map(n => n.getBoundingClientRect())")
    assert len(boxes) >= 100 and all(0 < box["left"] < box["right"] < 1400 for box in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]
    for key in ["p", *["ArrowUp"] * 60]:
        page.keyboard.press(key)
    root = page.locator(".node").nth(min(range(len(boxes)), key=lambda i: boxes[i]["y"]))
    expect(root).to_be_focused()
    expect(page.locator(".operator h3")).to_have_text(root.locator("b").inner_text())

    page.keyboard.press("j")
    expect(page.get_by_label("Statement")).to_have_text(HOSTILE)
    assert page.title() == "Firesteel" and page.locator("img").count() == 0
    page.keyboard.press("j")
    expect(page.get_by_text("No plan")).to_be_visible()
    page.keyboard.type("/failed")
    expect(page.get_by_role("listitem")).to_have_count(1)
