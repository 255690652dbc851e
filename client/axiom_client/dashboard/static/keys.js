// The palette and the keyboard's shortcuts.

import { ask, link } from "./api.js";
import { h, patch } from "./dom.js";
import { PAGES } from "./pages.js";
import { postJob } from "./pages/board.js";
import { editDecision } from "./pages/editing.js";
import { dialog, facts } from "./parts.js";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

export function toggleTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = isDark ? "light" : "dark"));
}

function showHelp() {
  const keys = {
    "Ctrl or ⌘ K": "Search, or run a command",
    "g, then a letter": "Go to the page that starts with it",
    "j and k": "Next and previous item",
    "/": "This page's search",
    n: "New decision",
    "Arrows, + and −": "Move and zoom the graph",
  };
  dialog("Keyboard", "form", h("h2", "Keyboard"), facts(keys));
}

const go = (hash) => () => (location.hash = hash);

export function openPalette(checkouts) {
  const commands = [
    ...Object.entries(PAGES).map(([name, page]) => [page.title, "Page", go(link(name))]),
    ["New decision", "Action", () => editDecision()],
    ["Post a job", "Action", postJob],
    ["Switch between light and dark", "Action", toggleTheme],
    ["Keyboard shortcuts", "Help", showHelp],
    ...checkouts.map((each) => [`${each.name} ${each.branch}`, "Project", go(link("overview", "", {}, each.id))]),
  ];
  let [items, chosen] = [commands, 0];
  const run = (index) => items[index] && (node.close(), items[index][2]());
  const draw = () => {
    const option = ([label, kind], index) =>
      h(".option", { role: "option", id: `option-${index}`, "aria-selected": String(index === chosen), onclick: () => run(index) },
        h("span.grow", label), h("span.quiet", kind));
    patch(results, items.length ? items.map(option) : [h(".more", "Nothing matches.")]);
    input.setAttribute("aria-activedescendant", `option-${chosen}`);
    results.children[chosen]?.scrollIntoView({ block: "nearest" });
  };
  const oninput = async () => {
    const query = input.value.trim();
    [items, chosen] = [commands.filter(([label]) => label.toLowerCase().includes(query.toLowerCase())), 0];
    draw();
    const found = query && (await ask("BrowseDecisions", { query, limit: 8 }).catch(() => null));
    if (!found || query !== input.value.trim()) return;
    items = [...items, ...found.decisions.map((each) => [each.title, each.status, go(link("decisions", each.id))])];
    draw();
  };
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") run(chosen);
    else if (step) chosen = (chosen + step + items.length) % (items.length || 1);
    else return;
    event.preventDefault();
    draw();
  };
  const label = "Search decisions, or type a command";
  const input = h("input", { role: "combobox", "aria-controls": "results", "aria-label": label, placeholder: label, oninput, onkeydown });
  const results = h(".results", { id: "results", role: "listbox" });
  const node = dialog("Palette", "palette", input, results);
  node.onclick = (event) => event.target === node && node.close();
  draw();
}

function step(by) {
  const stops = [...document.querySelectorAll("main :is(.row, tbody tr, .ticket, .event)")]
    .map((item) => item.querySelector("a, button, select, summary"))
    .filter(Boolean);
  const at = stops.indexOf(document.activeElement);
  stops.at(at < 0 ? Math.min(by, 0) : (at + by) % stops.length)?.focus();
}

export function listenToKeys(checkouts) {
  let isGoing = false;
  const actions = {
    g: () => (isGoing = true),
    j: () => step(1),
    k: () => step(-1),
    n: () => editDecision(),
    "/": () => document.querySelector("main .search")?.focus(),
    "?": showHelp,
  };
  addEventListener("keydown", (event) => {
    const isCommand = event.ctrlKey || event.metaKey;
    const isBusy = isCommand || event.altKey || event.target.closest("input, textarea");
    const page = isGoing && Object.keys(PAGES).find((name) => name[0] === event.key);
    const action = isCommand && event.key === "k" ? () => openPalette(checkouts()) : !isBusy && (page ? go(link(page)) : actions[event.key]);
    isGoing = false;
    if (!action || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
}
