// Buttons, tabs, menus and the search box.

import { h } from "../dom.js";
import { currentRoute, setQuery } from "../route.js";
import { capitalise } from "../text.js";
import { countLabel } from "./display.js";

// A search waits this long for the next key.
const TYPING_PAUSE_MS = 180;

let searchTimer;

/** Build a button. Its style is "primary", "ghost", "danger" or none. */
export function button(label, onclick, style = "") {
  return h("button", { type: "button", onclick, class: style }, label);
}

/** Build a row of tabs from `{value, label, count}`. The label defaults to the value, and the count is optional. */
export function tabs(items, current, hrefOf) {
  function tab({ value, label = capitalise(value), count = null }) {
    return h("a", { href: hrefOf(value), "aria-current": value === current && "true" }, label, countLabel(count));
  }
  return h("nav.tabs", items.map(tab));
}

/** Build a drop-down menu. Each option is a value, or a pair of a value and its label. */
export function select(label, options, current, attributes = {}) {
  function option(given) {
    const [value, text] = Array.isArray(given) ? given : [given, capitalise(given)];
    return h("option", { value, selected: value === current }, text);
  }
  return h("select", { "aria-label": label, ...attributes }, options.map(option));
}

/** Build a drop-down menu that sets one value in the route's query. Its first option, `label`, clears the value. */
export function queryFilter(name, label, options) {
  const current = currentRoute().query[name] ?? "";
  const onchange = (event) => setQuery({ [name]: event.target.value });
  return select(label, [["", label], ...options], current, { onchange });
}

/** Build a text box that sets one value in the route's query when the typing pauses. */
export function searchBox(name, placeholder) {
  function search(input) {
    if (input.isConnected) {
      setQuery({ [name]: input.value });
    }
  }
  function oninput({ target }) {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(() => search(target), TYPING_PAUSE_MS);
  }
  const value = currentRoute().query[name] ?? "";
  return h("input.search", { type: "search", placeholder, "aria-label": placeholder, value, oninput });
}
