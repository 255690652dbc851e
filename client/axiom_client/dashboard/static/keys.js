// The keyboard's shortcuts.

import { editDecision } from "./pages/editing.js";
import { PAGES } from "./pages.js";
import { openPalette, showShortcuts } from "./palette.js";
import { link, navigate } from "./route.js";

// After "g", the next key names a page by its first letter.
let isAwaitingPage = false;

const ACTIONS = {
  g: awaitPage,
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  n: editDecision,
  "/": focusSearch,
  "?": showShortcuts,
};

function awaitPage() {
  isAwaitingPage = true;
}

function focusSearch() {
  document.querySelector("main .search")?.focus();
}

/** Focus the page's next item for a step of 1, or its previous item for -1, wrapping round at either end. */
function moveFocus(step) {
  const items = [...document.querySelectorAll("main :is(.row, tbody tr, .ticket, .event)")];
  const controls = items.map((item) => item.querySelector("a, button, select, summary")).filter(Boolean);
  const focused = controls.indexOf(document.activeElement);
  const start = step > 0 ? 0 : -1;
  const next = focused === -1 ? start : (focused + step) % controls.length;
  controls.at(next)?.focus();
}

function actionFor(event, getCheckouts) {
  const isCommand = event.ctrlKey || event.metaKey;
  if (isCommand && event.key === "k") {
    return () => openPalette(getCheckouts());
  }
  if (isCommand || event.altKey || event.target.closest("input, textarea")) {
    return null;
  }
  const page = Object.keys(PAGES).find((name) => name[0] === event.key);
  if (isAwaitingPage && page) {
    return () => navigate(link(page));
  }
  return ACTIONS[event.key];
}

/** Run the shortcuts from now on, except while a dialog is open. */
export function listenToKeys(getCheckouts) {
  addEventListener("keydown", (event) => {
    const action = actionFor(event, getCheckouts);
    isAwaitingPage = false;
    if (action && !document.querySelector("dialog[open]")) {
      event.preventDefault();
      action();
    }
  });
}
