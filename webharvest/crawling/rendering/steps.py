"""What a reader would do in a tab: wait for the records, scroll for more, and turn the page."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from playwright.async_api import Error as BrowserError
from playwright.async_api import Locator
from playwright.async_api import Page as Tab
from playwright.async_api import TimeoutError as BrowserTimeout

from webharvest.crawling.fetching.failures import NoPage
from webharvest.crawling.fetching.urls import normalised
from webharvest.crawling.rendering.relay import Relay
from webharvest.document.page import MAX_BYTES
from webharvest.errors import HarvestError
from webharvest.sitefile import Render

T = TypeVar("T")

HANG_SECONDS = 30
SCROLL_WAIT = 1.0  # scrolling always ends with nothing new, so that must be quick to find out

# Half a second without a change, or two seconds of a page that never rests.
_STILL = """() => new Promise(done => {
    const finish = () => { observer.disconnect(); clearTimeout(quiet); clearTimeout(limit); done(); };
    const observer = new MutationObserver(() => { clearTimeout(quiet); quiet = setTimeout(finish, 500); });
    let quiet = setTimeout(finish, 500);
    const limit = setTimeout(finish, 2000);
    observer.observe(document, {subtree: true, childList: true, characterData: true});
})"""
_CONTENTS = """() => {
    const found = new Set();
    const nodes = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) {
        const node = nodes.currentNode;
        found.add(node.data?.trim?.() ?? node.getAttribute("href") ?? node.getAttribute("src") ?? "");
    }
    return [...found].filter(Boolean);
}"""
# An endless list may scroll in a box of its own.
_SCROLL = """() => {
    for (const box of document.querySelectorAll("*"))
        if (box.scrollHeight > box.clientHeight) box.scrollTop = box.scrollHeight;
    dispatchEvent(new Event("scroll"));
}"""
_ENABLED = """buttons => buttons.findIndex(button =>
    button.checkVisibility({visibilityProperty: true}) && !button.closest(":disabled, .disabled, [aria-disabled=true]"))
"""


@dataclass(frozen=True)
class Snapshot:
    """A tab at rest."""

    url: str
    html: str
    contents: frozenset[str]
    """Its texts, links and images."""
    ready: bool
    """Whether it shows what was waited for."""

    def adds_to(self, earlier: "Snapshot") -> bool:
        """One new text is no news: a clock, a page number, or the word "Loading"."""
        return len(self.contents - earlier.contents) > 1

    def includes(self, earlier: "Snapshot", button: str = "") -> bool:
        """Whether it only grew, apart from a counter and the button that made it grow."""
        return self.adds_to(earlier) and len(earlier.contents - self.contents - {button}) <= 1


class TabReader:
    """Keeps each view of a tab that shows something which the later ones do not."""

    def __init__(self, tab: Tab, relay: Relay, render: Render, wait: float) -> None:
        self.views: list[Snapshot] = []
        self._tab = tab
        self._relay = relay
        self._render = render
        self._wait = wait
        self._seen: set[int] = set()

    async def load(self) -> None:
        self._keep(await self._settle(self._wait))

    async def scroll(self) -> bool:
        """Whether scrolling to the bottom brought more."""
        self._relay.begin_step()
        await _answer(self._tab.evaluate(_SCROLL))
        view = await self._settle(SCROLL_WAIT, self.views[-1])
        return view.adds_to(self.views[-1]) and self._keep(view)

    async def button(self) -> Locator | None:
        """The button to click, unless it is gone, hidden or disabled."""
        if not self._render.click:
            return None
        buttons = self._tab.locator(self._render.click)
        index = await _selecting("click", buttons.evaluate_all(_ENABLED))
        return buttons.nth(index) if index >= 0 else None

    async def click(self, button: Locator) -> bool:
        """Whether the click brought a view that had not been seen: a pager may stick, or wrap around."""
        self._relay.begin_step()
        label = (await button.text_content() or "").strip()
        try:
            await button.click(timeout=2000, no_wait_after=True)
        except BrowserTimeout:
            await button.dispatch_event("click")  # a banner lies over it
        return self._keep(await self._settle(self._wait, self.views[-1]), label)

    def _keep(self, view: Snapshot, button: str = "") -> bool:
        if hash(view.contents) in self._seen:
            return False
        self._seen.add(hash(view.contents))
        if self.views and view.includes(self.views[-1], button):
            self.views.pop()
        self.views.append(view)
        return True

    async def _settle(self, wait: float, earlier: Snapshot | None = None) -> Snapshot:
        """The view once it is ready and adds to `earlier`, or as it is after `wait` seconds, not counting downloads."""
        patience_ends = time.monotonic() + self._wait
        while True:
            await self._relay.idle(self._wait)
            started, steady = time.monotonic(), self._relay.activity
            view = await self._view()
            arrived = view and view.ready and (not earlier or view.adds_to(earlier))
            if self._relay.busy or steady != self._relay.activity:
                # Requests that never end are not waited for once the records are there.
                if view and arrived and self._render.wait_for and time.monotonic() > patience_ends:
                    return view
                continue
            wait -= time.monotonic() - started
            if view and (arrived or wait <= 0):
                return view
            if wait <= -HANG_SECONDS:
                raise TimeoutError

    async def _view(self) -> Snapshot | None:
        """None if the tab moved to another document meanwhile."""
        with suppress(_Navigated):
            await _answer(self._tab.evaluate(_STILL))
            wanted = self._render.wait_for
            ready = not wanted or await _selecting("wait_for", self._tab.locator(wanted).count()) > 0
            contents = frozenset(await _answer(self._tab.evaluate(_CONTENTS)))
            html = await _answer(self._tab.content())
            if len(html) > MAX_BYTES:
                raise NoPage("too_large", f"over {MAX_BYTES} characters when rendered")
            # A script may change the address without loading a document, also to about:blank.
            url = self._tab.url if self._tab.url.startswith("http") else self._relay.location
            return Snapshot(normalised(url), html, contents, ready)
        return None


class _Navigated(BrowserError):
    """The document that was asked is gone. Ask the next one."""


async def _answer(question: Awaitable[T]) -> T:
    """A page's script may loop for ever, and then the tab answers nothing."""
    try:
        return await asyncio.wait_for(question, HANG_SECONDS)
    except BrowserError as error:
        if "navigati" in error.message:
            raise _Navigated(error.message) from error
        raise


async def _selecting(key: str, question: Awaitable[T]) -> T:
    try:
        return await _answer(question)
    except BrowserError as error:
        if "selector" in error.message:
            raise HarvestError(f"render.{key} is not a CSS selector: {error.message.splitlines()[0]}") from None
        raise
