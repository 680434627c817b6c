"""Pages that arrive with status 200 and without their content."""

import re
from enum import Enum

from webharvest.document.page import Page
from webharvest.document.text import text_of

_SHORT = 1500  # characters of text: a real page that only mentions a CAPTCHA has more
_EMPTY = 200

_REFUSAL = re.compile(
    r"captcha|access (?:to this page has been )?denied|are you a (?:ro)?bot|not a robot|robot check|just a moment"
    r"|(?:verify|verifying|confirm|prove) (?:that )?you(?: a|')re (?:a )?human|checking your browser|unusual traffic"
    r"|attention required|pardon our interruption|too many requests|request (?:was |has been )?(?:blocked|rejected)"
    r"|you have been blocked|403 forbidden|zugriff verweigert|accès refusé|acceso denegado|доступ запрещ"
    r"|验证码|安全验证|人机验证|滑块验证|访问过于频繁|访问受限|访问被拒绝|异常访问",
    re.IGNORECASE,
)
_CHALLENGE = re.compile(
    r"_cf_chl_opt|captcha-delivery\.com|px-captcha|_Incapsula_Resource\?[CS]WUDNSAI|validateCaptcha"
)
_NEEDS_SCRIPTS = re.compile(r"(?:enable|requires?|turn on|activate|启用|开启)\W*javascript", re.IGNORECASE)
_MOUNT_POINTS = ("app", "root", "__next", "__nuxt")


class Obstacle(Enum):
    BLOCKED = "blocked"
    SCRIPTED = "rendered by JavaScript"


def obstacle(page: Page) -> Obstacle | None:
    """A judgement by looks, for explaining why a page gave nothing. Do not ask it of a page that gave its record."""
    body = page.root.find("body")
    text = "" if body is None else text_of(body)
    if len(text) < _SHORT:
        # A comment form has a CAPTCHA too, so on a page with some content only the headings count.
        headings = " ".join(text_of(element) for element in page.root.iter("title", "h1", "h2"))
        if _REFUSAL.search(f"{headings} {text if len(text) < 2 * _EMPTY else ''}") or _CHALLENGE.search(page.html):
            return Obstacle.BLOCKED
    if page.root.find(".//script") is None:
        return None
    mounts = (element for element in page.root.iter("div", "main") if element.get("id") in _MOUNT_POINTS)
    asks = len(text) < _SHORT and _NEEDS_SCRIPTS.search(page.html)
    is_bare = len(text) < _EMPTY and page.root.find(".//h1") is None
    return Obstacle.SCRIPTED if asks or is_bare or any(not text_of(mount) for mount in mounts) else None
