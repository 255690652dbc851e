// The frame around the pages: navigation, loading, and following the daemon.

import { ask, link, route, state } from "./api.js";
import { h, patch } from "./dom.js";
import { listenToKeys, openPalette, toggleTheme } from "./keys.js";
import { PAGES } from "./pages.js";
import { button, code, empty, icon, number, select } from "./parts.js";

// However busy the agents are, the daemon is asked for a page no more often than this.
const PAUSE_MS = 300;
const RETRY_MS = 2000;

let checkouts = [];
let shown = null;
let openConflicts = 0;
let isLive = true;
let latest = 0;

const nameOf = (each) => (each.is_worktree ? `${each.name} · ${each.branch || each.shown_root}` : each.name);

function sidebar({ project, page }) {
  const item = ([name, { title }]) =>
    h("a", { href: link(name), "aria-current": name === page && "page", title }, icon(name), h("span.label", title),
      name === "conflicts" && openConflicts > 0 && h("span.alert", number(openConflicts)));
  const onchange = (event) => (location.hash = link(page, "", {}, event.target.value));
  const shortcut = navigator.platform.startsWith("Mac") ? "⌘K" : "Ctrl K";
  return h("aside.sidebar",
    h(".brand", h("img", { src: new URL("icon.svg", import.meta.url), alt: "" }), "Axiom"),
    checkouts.length > 0 && select("Project", checkouts.map((each) => [each.id, nameOf(each)]), project, { onchange }),
    button([icon("search"), h("span.label", "Search"), h("kbd", shortcut)], () => openPalette(checkouts), "find"),
    h("nav", { "aria-label": "Pages" }, Object.entries(PAGES).map(item)),
    h("footer",
      h("span.live", { class: !isLive && "off" }, isLive ? "Live" : "Reconnecting"),
      h("button.ghost", { onclick: toggleTheme, "aria-label": "Switch between light and dark" }, icon("theme"))));
}

function redraw() {
  const view = h("main", { tabindex: -1, "data-key": shown.key, "data-view": shown.view }, shown.draw());
  patch(document.getElementById("app"), [sidebar(route()), view]);
  shown.drawn?.();
}

async function load(at) {
  if (!checkouts.some((each) => each.id === at.project)) checkouts = await ask("ListCheckouts");
  const here = checkouts.find((each) => each.id === at.project);
  if (!here) {
    if (checkouts.length && !at.project) location.replace(link("overview", "", {}, checkouts[0].id));
    const title = checkouts.length ? "This project is not here" : "No project yet";
    return { draw: () => empty(title, "Run ", code("axiomctl init"), " in a project, and it appears here.") };
  }
  const page = Object.hasOwn(PAGES, at.page) ? PAGES[at.page] : PAGES.overview;
  state.root = here.root;
  document.title = `${page.title} · ${here.name} · Axiom`;
  const [conflicts, data] = await Promise.all([ask("ListConflicts"), page.load(at)]);
  openConflicts = conflicts.conflicts.length;
  return { draw: () => page.draw(data, at, here), drawn: page.drawn };
}

async function refresh() {
  const [at, turn, view] = [route(), ++latest, location.hash];
  const loaded = await load(at).catch((error) => ({ draw: () => empty("This could not be loaded", error.message) }));
  if (turn !== latest) return;
  const key = `${at.project}/${at.page}/${at.id}`;
  const hasMoved = shown && shown.key !== key;
  shown = { ...loaded, key, view };
  redraw();
  if (hasMoved) document.querySelector("main").focus();
}

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

async function follow() {
  for (let seen = ""; ; await pause(PAUSE_MS)) {
    // A hidden tab gives up its connection, as a browser allows only six to one server.
    if (document.hidden && shown) continue;
    try {
      seen = await ask("AwaitChange", { seen });
      isLive = true;
      [checkouts] = await Promise.all([ask("ListCheckouts"), refresh()]);
    } catch {
      isLive = false;
      await (shown ? redraw() : refresh());
      await pause(RETRY_MS);
    }
  }
}

Object.assign(state, { refresh, redraw: () => shown && redraw() });
addEventListener("hashchange", refresh);
listenToKeys(() => checkouts);
follow();
