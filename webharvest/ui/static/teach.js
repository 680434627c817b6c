// The teaching screen. The server holds the draft; this shows its state, and turns clicks into edits.
// The page in the frame runs no script, so its listeners are set from here.

const $ = (selector) => document.querySelector(selector);
const frame = $("#page");
const pick = $("#pick form").elements;
const HINT = "Click a value to teach it, a cell to see it on its page, or a heading to edit its column.";
const DESKTOP = 1000; // pixels: in a narrower frame, most sites would show their layout for phones

let state = { page: "", marks: [], tables: [], is_saved: true };
let wanted = null; // the cell that was clicked last, which the next click on the page corrects
let suggested = ""; // the column that the dialog has filled in by itself
let queue = Promise.resolve();
let waiting = 0;

async function post(path, fields) {
  const body = new URLSearchParams({ page: state.page, ...fields });
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("The app does not answer. Is `webharvest ui` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function fail(error) {
  $("#error").textContent = error.message;
  $("#error").hidden = false;
}

function tell(text) {
  $("#status").className = waiting ? "busy" : "";
  $("#status").replaceChildren(text);
  $("aside").ariaBusy = waiting > 0;
}

// Jobs run in the order in which they were asked for, so a click is never lost or applied to an older table.
function later(text, job) {
  if (!waiting++) $("#error").hidden = true;
  $("aside").ariaBusy = true;
  queue = queue
    .then(() => (tell(text), job()))
    .catch(fail)
    .finally(() => --waiting || rest());
}

function rest() {
  if (!wanted?.field) return tell(state.page ? HINT : "Correct the address above, and press Enter.");
  const say = (text, how) =>
    button(text, () => edit({ ...wanted, action: "pick", how, value: "", element: markOf("")?.element ?? "" }), "plain");
  const isRight = markOf(wanted.field) ? [say("say that it is right", "confirm"), ", "] : [];
  tell(`Click the right ${wanted.field} on the page, `);
  $("#status").append(...isRight, "or ", say("say that there is none", "value"), ".");
}

function button(text, action, className = "") {
  return Object.assign(document.createElement("button"), { type: "button", textContent: text, onclick: action, className });
}

function fill(form, values) {
  for (const [name, value] of Object.entries(values)) if (form.namedItem(name)) form.namedItem(name).value = value;
}

// The page and its marks

// A page's elements can shadow the properties of its document and forms, so the prototypes' are used.
const inPage = (selector) => [...Document.prototype.querySelectorAll.call(frame.contentDocument, selector)];
const numbered = (number) => inPage(`[data-webharvest="${number}"]`)[0];
const nearest = (element) => element && Element.prototype.closest.call(element, "[data-webharvest]");

function flag(name, element) {
  inPage(`[${name}]`).forEach((each) => each.removeAttribute(name));
  element?.setAttribute(name, "");
}

function markOf(field) {
  const same = (mark) => ["table", "child", "record"].every((key) => String(mark[key]) === (wanted[key] ?? "0"));
  return state.marks.find((mark) => same(mark) && mark.field === field);
}

function drawMarks() {
  flag("data-webharvest-field");
  flag("data-webharvest-label");
  const elements = new Map(inPage("[data-webharvest]").map((each) => [Number(each.getAttribute("data-webharvest")), each]));
  const labelled = new Set();
  for (const { element, table, child, field } of state.marks.filter((mark) => mark.field)) {
    const column = JSON.stringify([table, child, field]);
    elements.get(element)?.setAttribute("data-webharvest-field", field);
    const label = [elements.get(element)?.getAttribute("data-webharvest-label"), field].filter(Boolean).join(", ");
    if (!labelled.has(column)) elements.get(element)?.setAttribute("data-webharvest-label", label);
    labelled.add(column);
  }
  if ($("#pick").open) return;
  const chosen = wanted && elements.get(markOf(wanted.field)?.element);
  flag("data-webharvest-chosen", chosen);
  chosen?.scrollIntoView({ block: "center" });
}

// The user keeps their place in it: what was scrolled to, and what had the focus.
function drawPanel(markup) {
  const all = (selector) => [...$("#panel").querySelectorAll(selector)];
  const identity = (control) => JSON.stringify([control.closest("section")?.ariaLabel, { ...control.dataset }]);
  const focused = identity(document.activeElement);
  const scrolled = new Map(all(".scroll").map((each) => [identity(each), [each.scrollLeft, each.scrollTop]]));
  $("#panel").innerHTML = markup; // the server's template has escaped every text
  all(".scroll").forEach((each) => each.scrollTo(...(scrolled.get(identity(each)) ?? [0, 0])));
  all("[data-do]").find((each) => identity(each) === focused)?.focus();
}

async function show(next) {
  const isOtherPage = next.page !== state.page;
  const isFirstPage = !state.page;
  if (next.panel !== state.panel) drawPanel(next.panel);
  state = next;
  $("#undo").disabled = !state.can_undo;
  $("#find").disabled = $("#save button").disabled = frame.hidden = false;
  if (isOtherPage) {
    $("#address").elements.url.value = state.page;
    const query = `?${new URLSearchParams({ page: state.page })}`;
    if (location.search !== query) history[isFirstPage ? "replaceState" : "pushState"](null, "", query);
    $("#panel .here")?.scrollIntoView({ block: "nearest" });
    await load(new URL(`page?${new URLSearchParams({ page: state.page })}`, location));
  }
  drawMarks();
}

// Its markup is enough to go on with. A slow image must not hold up the table.
async function load(url) {
  const earlier = frame.contentDocument;
  frame.onload = drawMarks;
  frame.contentWindow.location.replace(url);
  const isParsed = (page) => page !== earlier && (!page || Reflect.get(Document.prototype, "readyState", page) !== "loading");
  while (!isParsed(frame.contentDocument)) await new Promise((resolve) => setTimeout(resolve, 20));
  if (!frame.contentDocument) throw new Error("The page could not be shown. Reload to try again.");
  listen(frame.contentWindow);
}

function listen(page) {
  page.addEventListener("mouseover", (event) => flag("data-webharvest-hover", nearest(event.target)));
  page.addEventListener("mouseout", () => flag("data-webharvest-hover"));
  page.addEventListener("keydown", shortcut);
  page.addEventListener("auxclick", (event) => event.preventDefault());
  page.addEventListener("click", (event) => {
    event.preventDefault();
    // With no script to close it, a cookie banner would cover the page for good.
    const isFixed = (each) => each instanceof page.Element && nearest(each.parentElement?.parentElement) && page.getComputedStyle(each).position === "fixed";
    const banner = event.composedPath().findLast(isFixed);
    $("#hide").hidden = !banner;
    $("#hide").onclick = () => ($("#pick").close(), banner.setAttribute("data-webharvest-aside", ""));
    offer(nearest(event.target), String(page.getSelection())).catch(fail);
  });
}

function open(url, cell = null) {
  later("Fetching the page…", async () => {
    wanted = cell;
    await show(await post("open", { url }));
  });
  later("Reading pages like it, to fill the table…", async () => state.page && show(await post("sample")));
}

function edit(fields) {
  later("Learning…", async () => {
    wanted = null;
    await show(await post("edit", fields));
  });
}

// Choosing a value

async function offer(element, words = "") {
  if (!element) return;
  const offers = await post("offers", { element: element.getAttribute("data-webharvest"), words });
  const wider = nearest(element.parentElement);
  if (offers.length) ask(offers, element, wider);
  else await offer(wider);
}

function ask(offers, element, wider) {
  const number = offers[0].element;
  const mark = state.marks.find((each) => each.element === number && each.field);
  const region = state.marks.findLast((each) => !each.field && numbered(each.element)?.contains(element));
  // The entries of a list get a table of their own, beside that of the pages which they lead to.
  const isNewList = offers[0].is_repeated && !state.has_rows && state.tables.some((each) => each.has_rows);
  const usual = isNewList ? { table: `${state.tables[0].table}_list` } : state.tables[0];
  const { table = "records", child = "" } = (wanted?.table && wanted) || mark || region || usual || {};
  const columns = state.tables.find((each) => each.table === table && each.child === child);
  fill(pick, { table, child, element: number });
  if (!$("#pick").open) pick.field.value = suggested = "";

  // A title's link is a column of its own, although the title's element is marked.
  const nameFor = ({ kind, name }) => {
    const isAlike = ({ field }) => columns?.urls.includes(field) === ["Link", "Image"].includes(kind);
    const marked = state.marks.find((each) => each.element === number && each.field && isAlike(each));
    return wanted?.field ?? marked?.field ?? (columns?.fields.includes(name) ? "" : name);
  };
  const kinds = offers.map((each) =>
    button(each.kind, (event) => {
      pick.value.value = each.value;
      if (pick.field.value === suggested) pick.field.value = suggested = nameFor(each);
      pick.how.value = columns?.lists.includes(pick.field.value) ? "item" : "value";
      kinds.forEach((kind) => (kind.ariaPressed = kind === event.target));
    }),
  );
  $("#kinds").replaceChildren(...kinds);
  kinds[0].click();
  const suggest = (list, names) => $(list).replaceChildren(...[...new Set(names)].map((name) => new Option(name)));
  suggest("#fields", state.tables.flatMap((each) => each.fields));
  suggest("#tables", state.tables.map((each) => each.table));
  suggest("#children", state.tables.map((each) => each.child).filter(Boolean));

  const link = offers.find((each) => each.kind === "Link");
  Object.assign($("#follow"), { hidden: !link, onclick: () => ($("#pick").close(), open(link.value)) });
  Object.assign($("#wider"), { hidden: !wider, onclick: () => offer(wider).catch(fail) });
  flag("data-webharvest-chosen", element);
  if (!$("#pick").open) $("#pick").showModal();
  pick.field.select();
  pick.field.focus();
}

async function search() {
  const words = $("#finder input").value;
  const offers = await post("offers", { words });
  if (words !== $("#finder input").value) return;
  const choose = (each) => ($("#finder").close(), ($("#hide").hidden = true), ask([each], numbered(each.element)));
  const part = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const buttons = offers.map((each) => {
    const choice = button("", () => choose(each));
    choice.append(part("span", each.kind), " ", part("bdi", each.value));
    return choice;
  });
  $("#found").replaceChildren(...(buttons.length ? buttons : ["The page has no such value."]));
}

// The controls

const actions = {
  cell: ({ page, ...cell }) => open(page, cell),
  forget: ({ example }) => edit({ action: "forget", example }),
  column: (column) => (fill($("#column form").elements, { ...column, name: column.field }), $("#column").showModal()),
  table: ({ table, child }) => (fill($("#table form").elements, { table, child, name: child || table }), $("#table").showModal()),
};

$("#panel").onclick = (event) => {
  const control = event.target.closest("[data-do]");
  if (!control) return;
  const { do: action, ...subject } = { ...control.closest("section")?.dataset, ...control.dataset };
  actions[action](subject);
};

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    edit(Object.fromEntries(new FormData(event.target, event.submitter)));
  };
}

$("#address").onsubmit = (event) => (event.preventDefault(), open(event.target.elements.url.value));
$("#undo").onclick = () => edit({ action: "undo" });
$("#find").onclick = () => ($("#finder").showModal(), $("#finder input").select(), search().catch(fail));
$("#finder input").oninput = () => search().catch(fail);
$("#finder input").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  search().then(() => $("#found button")?.click(), fail);
};
$("#save").onsubmit = (event) => {
  event.preventDefault();
  later("Saving…", async () => {
    const { next } = await post("save", Object.fromEntries(new FormData(event.target)));
    state.is_saved = true;
    location.assign(next);
  });
};
addEventListener("beforeunload", (event) => state.can_undo && !state.is_saved && event.preventDefault());
addEventListener("popstate", () => open(new URLSearchParams(location.search).get("page")));
addEventListener("keydown", shortcut);

function shortcut(event) {
  const isTyping = event.target.matches?.("input, textarea") || $("dialog[open]");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping) $("#undo").click();
}

new ResizeObserver(([{ target, contentRect }]) => {
  target.style.setProperty("--scale", Math.min(Math.max(contentRect.width / DESKTOP, 0.6), 1));
}).observe($("#viewport"));

const broken = new URLSearchParams(location.search).get("field");
open($("#address").elements.url.value);
if (broken) {
  later("", () => {
    const { table, child } = state.tables.find((each) => each.fields.includes(broken)) ?? {};
    wanted = table ? { table, child, field: broken } : null;
  });
}
