// What every screen has: the way back from an error, a sign of waiting, and a crawl's progress.

document.querySelector("[data-back]")?.addEventListener("click", () => history.back());

addEventListener("submit", (event) => event.defaultPrevented || event.submitter?.classList.add("busy"));
addEventListener("pageshow", () => document.querySelectorAll("button.busy").forEach((each) => each.classList.remove("busy")));

async function watch(element) {
  try {
    const progress = await (await fetch(element.dataset.progress)).json();
    if (!progress.text) return location.reload();
    element.textContent = progress.text;
    setTimeout(watch, 1000, element);
  } catch {
    element.className = "quiet";
    element.textContent = "The app has been closed. The crawl goes on.";
  }
}

document.querySelectorAll("[data-progress]").forEach(watch);
