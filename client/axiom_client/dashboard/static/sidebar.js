// The sidebar: the choice of project, the search, the pages, and whether the daemon answers.

import { h } from "./dom.js";
import { PAGES } from "./pages.js";
import { openPalette } from "./palette.js";
import { button, select } from "./parts/controls.js";
import { icon } from "./parts/icons.js";
import { link, navigate } from "./route.js";
import { number } from "./text.js";
import { toggleTheme } from "./theme.js";

function checkoutName(checkout) {
  if (!checkout.is_worktree) {
    return checkout.name;
  }
  return `${checkout.name} · ${checkout.branch || checkout.shown_root}`;
}

function projectPicker(checkouts, route) {
  const options = checkouts.map((checkout) => [checkout.id, checkoutName(checkout)]);
  const onchange = (event) => navigate(link(route.page, "", {}, event.target.value));
  return select("Project", options, route.project, { onchange });
}

function searchButton(checkouts) {
  const shortcut = navigator.platform.startsWith("Mac") ? "⌘K" : "Ctrl K";
  const label = [icon("search"), h("span.label", "Search"), h("kbd", shortcut)];
  return button(label, () => openPalette(checkouts), "find");
}

function pageLink(name, route, openConflicts) {
  const { title } = PAGES[name];
  const attributes = { href: link(name), "aria-current": name === route.page && "page", title };
  const hasAlert = name === "conflicts" && openConflicts > 0;
  return h("a", attributes, icon(name), h("span.label", title), hasAlert && h("span.alert", number(openConflicts)));
}

/** Build the sidebar, marking the route's project and page. */
export function sidebar(route, { checkouts, openConflicts, isLive }) {
  const logo = h("img", { src: new URL("icon.svg", import.meta.url), alt: "" });
  const pageLinks = Object.keys(PAGES).map((name) => pageLink(name, route, openConflicts));
  const connection = isLive ? h("span.live", "Live") : h("span.live.off", "Reconnecting");
  const themeLabel = "Switch between light and dark";
  const themeButton = h("button.ghost", { onclick: toggleTheme, "aria-label": themeLabel }, icon("theme"));
  return h(
    "aside.sidebar",
    h(".brand", logo, "Axiom"),
    checkouts.length > 0 && projectPicker(checkouts, route),
    searchButton(checkouts),
    h("nav", { "aria-label": "Pages" }, pageLinks),
    h("footer", connection, themeButton),
  );
}
