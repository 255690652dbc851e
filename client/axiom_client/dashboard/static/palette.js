// The palette, which searches the decisions and runs commands.

import { ask } from "./api.js";
import { h, patch } from "./dom.js";
import { postJob } from "./pages/board.js";
import { editDecision } from "./pages/editing.js";
import { PAGES } from "./pages.js";
import { openDialog } from "./parts/dialogs.js";
import { facts } from "./parts/display.js";
import { link, navigate } from "./route.js";
import { scopedTitle } from "./text.js";
import { toggleTheme } from "./theme.js";

const MOST_DECISIONS = 8;
const SHORTCUTS = {
  "Ctrl or ⌘ K": "Search, or run a command",
  "g, then a letter": "Go to the page that starts with it",
  "j and k": "Next and previous item",
  "/": "This page's search",
  n: "New decision",
  "Arrows, + and −": "Move and zoom the graph",
};

/** Open the list of keyboard shortcuts. */
export function showShortcuts() {
  openDialog("Keyboard", "form", h("h2", "Keyboard"), facts(SHORTCUTS));
}

function linkCommand(label, kind, address) {
  return { label, kind, run: () => navigate(address) };
}

function projectCommand(checkout) {
  return linkCommand(`${checkout.name} ${checkout.branch}`, "Project", link("overview", "", {}, checkout.id));
}

function allCommands(checkouts) {
  return [
    ...Object.entries(PAGES).map(([name, page]) => linkCommand(page.title, "Page", link(name))),
    { label: "New decision", kind: "Action", run: editDecision },
    { label: "Post a job", kind: "Action", run: postJob },
    { label: "Switch between light and dark", kind: "Action", run: toggleTheme },
    { label: "Keyboard shortcuts", kind: "Help", run: showShortcuts },
    ...checkouts.map(projectCommand),
  ];
}

/** Return a command that opens each matching decision, or none if the search fails. */
async function decisionCommands(query) {
  try {
    const { decisions } = await ask("BrowseDecisions", { query, limit: MOST_DECISIONS });
    return decisions.map(({ id, title, paths, ruled_exceptions, status }) =>
      linkCommand(scopedTitle(title, paths, ruled_exceptions), status, link("decisions", id)),
    );
  } catch {
    return [];
  }
}

class Palette {
  constructor(commands) {
    this.commands = commands;
    this.matches = commands;
    this.selected = 0;
    const label = "Search decisions, or type a command";
    this.input = h("input", {
      role: "combobox",
      "aria-controls": "results",
      "aria-label": label,
      placeholder: label,
      oninput: () => this.search(),
      onkeydown: (event) => this.onKeyDown(event),
    });
    this.results = h(".results", { id: "results", role: "listbox" });
  }

  open() {
    this.dialog = openDialog("Palette", "palette", this.input, this.results);
    this.dialog.onclick = (event) => {
      const isOnBackdrop = event.target === this.dialog;
      if (isOnBackdrop) {
        this.dialog.close();
      }
    };
    this.draw();
  }

  option(command, index) {
    const attributes = {
      role: "option",
      id: `option-${index}`,
      "aria-selected": String(index === this.selected),
      onclick: () => this.run(index),
    };
    return h(".option", attributes, h("span.grow", command.label), h("span.quiet", command.kind));
  }

  draw() {
    const options = this.matches.map((command, index) => this.option(command, index));
    patch(this.results, options.length > 0 ? options : [h(".more", "Nothing matches.")]);
    this.input.setAttribute("aria-activedescendant", `option-${this.selected}`);
    this.results.children[this.selected]?.scrollIntoView({ block: "nearest" });
  }

  run(index) {
    const command = this.matches[index];
    if (!command) {
      return;
    }
    this.dialog.close();
    command.run();
  }

  async search() {
    const query = this.input.value.trim();
    this.matches = this.commands.filter((command) => command.label.toLowerCase().includes(query.toLowerCase()));
    this.selected = 0;
    this.draw();
    if (!query) {
      return;
    }
    const decisions = await decisionCommands(query);
    const isStillWanted = query === this.input.value.trim();
    if (isStillWanted) {
      this.matches = [...this.matches, ...decisions];
      this.draw();
    }
  }

  moveSelection(step) {
    const count = this.matches.length;
    if (count > 0) {
      this.selected = (this.selected + step + count) % count;
    }
  }

  onKeyDown(event) {
    if (event.key === "Enter") {
      this.run(this.selected);
    } else if (event.key === "ArrowDown") {
      this.moveSelection(1);
    } else if (event.key === "ArrowUp") {
      this.moveSelection(-1);
    } else {
      return;
    }
    event.preventDefault();
    this.draw();
  }
}

/** Open the palette, with a command for each page, action and checkout. */
export function openPalette(checkouts) {
  new Palette(allCommands(checkouts)).open();
}
