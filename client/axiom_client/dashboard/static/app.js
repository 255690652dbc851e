// Loading the page that the address bar names, and keeping up with the daemon.

import { app, ask } from "./api.js";
import { h, patch } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { PAGES } from "./pages.js";
import { code, emptyState } from "./parts/display.js";
import { currentRoute, link } from "./route.js";
import { sidebar } from "./sidebar.js";
import { restoreTheme } from "./theme.js";

// However busy the agents are, the daemon is asked for a page no more often than this.
const PAUSE_MS = 300;
const RETRY_MS = 2000;

let checkouts = [];
let openConflicts = 0;
let isLive = true;
let shownPage = null;
let latestRefresh = 0;

function redraw() {
  if (!shownPage) {
    return;
  }
  const main = h("main", { tabindex: -1, "data-key": shownPage.key, "data-view": shownPage.address }, shownPage.draw());
  patch(document.getElementById("app"), [sidebar(currentRoute(), { checkouts, openConflicts, isLive }), main]);
  shownPage.afterDraw?.();
}

async function loadCheckouts() {
  checkouts = await ask("ListCheckouts");
}

function findCheckout(id) {
  return checkouts.find((checkout) => checkout.id === id);
}

function missingProjectPage() {
  const title = checkouts.length > 0 ? "This project is not here" : "No project yet";
  return { draw: () => emptyState(title, "Run ", code("axiomctl init"), " in a project, and it appears here.") };
}

function errorPage(error) {
  return { draw: () => emptyState("This could not be loaded", error.message) };
}

async function loadPage(route) {
  if (!findCheckout(route.project)) {
    await loadCheckouts();
  }
  const checkout = findCheckout(route.project);
  if (!checkout) {
    if (checkouts.length > 0 && !route.project) {
      location.replace(link("overview", "", {}, checkouts[0].id));
    }
    return missingProjectPage();
  }
  const page = Object.hasOwn(PAGES, route.page) ? PAGES[route.page] : PAGES.overview;
  app.root = checkout.root;
  document.title = `${page.title} · ${checkout.name} · Axiom`;
  const [{ conflicts }, data] = await Promise.all([ask("ListConflicts"), page.load(route)]);
  openConflicts = conflicts.length;
  return { draw: () => page.draw(data, route, checkout), afterDraw: page.afterDraw };
}

async function refresh() {
  latestRefresh += 1;
  const thisRefresh = latestRefresh;
  const route = currentRoute();
  const address = location.hash;
  const page = await loadPage(route).catch(errorPage);
  if (thisRefresh !== latestRefresh) {
    return;
  }
  const key = `${route.project}/${route.page}/${route.id}`;
  const hasMoved = shownPage && shownPage.key !== key;
  shownPage = { ...page, key, address };
  redraw();
  if (hasMoved) {
    document.querySelector("main").focus();
  }
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function showDisconnected() {
  isLive = false;
  if (shownPage) {
    redraw();
  } else {
    await refresh();
  }
}

async function followDaemon() {
  let seen = "";
  while (true) {
    // A hidden tab gives up its connection, as a browser allows only six to one server.
    if (!document.hidden || !shownPage) {
      try {
        seen = await ask("AwaitChange", { seen });
        isLive = true;
        await Promise.all([loadCheckouts(), refresh()]);
      } catch {
        await showDisconnected();
        await pause(RETRY_MS);
      }
    }
    await pause(PAUSE_MS);
  }
}

app.refresh = refresh;
app.redraw = redraw;
restoreTheme();
addEventListener("hashchange", refresh);
listenToKeys(() => checkouts);
followDaemon();
