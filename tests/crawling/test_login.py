"""[login]: signing in by the site's form, staying signed in, and failing plainly."""

import threading
from urllib.parse import parse_qsl

import pytest

from tests.support.fetching import fetch
from tests.support.server import Reply, Server, html, redirect

PASSWORD = "hush wörd&1"
KEYS = '[login]\nurl = "/enter"\nfields = { username = "ann", password = "${PASSWORD}" }'
FORM = """
<form action="/search"><input name="q"></form>
<form method="post" action="/join"><input name="mail"><input type="password" name="pw"><button>Register</button></form>
<form method="post" action="%s">
  <input type="hidden" name="csrf" value="c1"><input type="hidden" name="redirect_to" value="/dashboard">
  <input name="log"><input type="password" name="pwd">%s<input type="submit" name="go" value="Log in">
</form>"""
WALLS = {
    "redirect": redirect("/enter?next=/"),
    "form": html("<h1>Log in</h1>" + FORM % ("/enter", "")),
    "status": Reply("Forbidden", 403),
    "link": html('<p>Prices are for members.</p><a href="/enter">Members</a>'),
}
ITEMS = [f"/item/{n}" for n in range(12)]


class Members(Server):
    """Each session lasts for so many pages."""

    def __init__(self, wall="redirect", lasts=1000):
        super().__init__({"/enter": self.enter, "/robots.txt": "User-agent: *\nDisallow: /enter", "*": self.page})
        self.wall, self.lasts, self.left, self.served = WALLS[wall], lasts, {}, set()
        self.form, self._lock = FORM % ("/enter", ""), threading.Lock()

    @property
    def posts(self):
        return [(visit.path, dict(parse_qsl(visit.body.decode()))) for visit in self.visits if visit.body]

    def enter(self, visit):
        sent = dict(parse_qsl(visit.body.decode()))
        wanted = {"csrf": "c1", "log": "ann", "pwd": PASSWORD, "go": "Log in"}
        if not wanted.items() <= sent.items() or "csrf=c1" not in visit.headers["Cookie"]:
            return Reply(html(self.form), headers={"Set-Cookie": "csrf=c1"})
        self.left[session := f"id=s{len(self.left)}x"] = self.lasts
        return Reply(status=302, headers={"Location": sent["redirect_to"], "Set-Cookie": session})

    def page(self, visit):
        if visit.path not in ("/", *ITEMS):
            return None
        with self._lock:
            session = next(
                (key for key, left in self.left.items() if left and key in (visit.headers["Cookie"] or "")), None
            )
            if session is None:
                return self.wall
            self.left[session] -= 1
        self.served.add(visit.path)
        return html('<a href="/logout">Leave</a>', ITEMS if visit.path == "/" else ())


def test_the_form_is_sent_once_with_its_hidden_fields(tmp_path):
    with Members() as site:
        fetched = fetch(tmp_path, site.url(), KEYS, env={"PASSWORD": PASSWORD}, LOG_LEVEL="DEBUG")
    assert (fetched.status, fetched.pages, fetched.complete) == (0, sorted(["/", *ITEMS]), True)
    assert [path for path, _ in site.posts] == ["/enter"]
    assert not {"/dashboard", "/logout"} & set(site.requested)
    assert "hush" not in fetched.log


@pytest.mark.parametrize("wall", WALLS)
def test_a_session_that_runs_out_is_renewed(tmp_path, wall):
    with Members(wall, lasts=5) as site:
        fetched = fetch(tmp_path, site.url(), KEYS, env={"PASSWORD": PASSWORD})
    assert (fetched.status, fetched.failed, site.served) == (0, {}, {"/", *ITEMS})
    assert fetched.pages == sorted(site.served)
    assert not any(list(site.left.values())[:-1]), "a session was given up before it had run out"


def test_pages_that_this_user_may_not_see_cause_few_sign_ins(tmp_path):
    with Members() as site:
        site.routes |= dict.fromkeys(ITEMS[2:], WALLS["redirect"])
        fetched = fetch(tmp_path, site.url(), KEYS, env={"PASSWORD": PASSWORD})
    assert fetched.failed == dict.fromkeys(ITEMS[2:], "login")
    assert len(site.posts) == 3


def test_a_session_that_runs_out_after_forbidden_pages_is_renewed_once(tmp_path):
    def expiring(visit):
        if not expired:
            expired.append(site.left.update(dict.fromkeys(site.left, 0)))
        return site.page(visit)

    expired = []
    with Members() as site:
        site.routes |= dict.fromkeys(ITEMS[:4], WALLS["redirect"]) | {ITEMS[4]: expiring}
        fetched = fetch(tmp_path, site.url(), KEYS, env={"PASSWORD": PASSWORD}, CONCURRENT_REQUESTS=1)
    assert fetched.failed == dict.fromkeys(ITEMS[:4], "login")
    assert len(site.posts) <= 4


@pytest.mark.parametrize("refusal", [None, Reply("No", 401), html("<p>Invalid username or password"), redirect("/")])
def test_a_wrong_password_is_tried_once_and_named(tmp_path, refusal):
    with Members() as site:
        site.routes["/enter"] = lambda visit: (visit.body and refusal) or site.enter(visit)
        fetched = fetch(tmp_path, site.url(), KEYS, env={"PASSWORD": "hush-wrong"})
    assert (fetched.status, len(site.posts), fetched.pages) == (1, 1, [])
    assert "refused the user name or password" in fetched.log
    assert not any(word in fetched.log for word in ("hush", "Traceback"))


@pytest.mark.parametrize(
    ("form", "keys", "cause"),
    [
        (FORM % ("OTHER", ""), KEYS, "would send the password to"),
        (FORM % ("/enter", '<div class="g-recaptcha"></div>'), KEYS, "CAPTCHA"),
        ('<div id="app"></div>', KEYS, "no form with a password"),
        (FORM % ("/enter", ""), KEYS.replace("username", "pin"), "no field 'pin'; there are log, pwd"),
        (FORM % ("/enter", ""), KEYS.replace("PASSWORD", "UNSET"), "set 'UNSET' in the environment"),
    ],
)
def test_nothing_is_sent_where_signing_in_cannot_be_right(tmp_path, form, keys, cause):
    with Members() as site, Server() as other:
        site.form = form.replace("OTHER", other.url())
        fetched = fetch(tmp_path, site.url(), keys, env={"PASSWORD": PASSWORD})
    assert (fetched.status, site.posts, other.visits) == (1, [], [])
    assert cause in fetched.log
    assert "Traceback" not in fetched.log


def test_an_api_is_read_behind_a_login(tmp_path):
    def answer(visit):
        is_in = "id=s" in (visit.headers["Cookie"] or "")
        return Reply('[{"name": "Kettle"}]', headers={"Content-Type": "application/json"}) if is_in else WALLS["status"]

    with Members() as site:
        site.routes["/"] = answer
        assert fetch(tmp_path, site.url(), KEYS, env={"PASSWORD": PASSWORD}).pages == ["/"]
