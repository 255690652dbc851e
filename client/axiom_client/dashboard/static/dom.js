// Building and updating the page. A string only ever becomes a text node, so nothing that an agent wrote can be markup.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "g", "path", "rect", "circle", "text", "line", "title", "defs", "marker"]);

/** Build an element: `h("a.row.quiet", {href, onclick}, ...children)`. False attributes and children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag || "div");
  const hasAttributes = children[0]?.constructor === Object;
  const attributes = hasAttributes ? children.shift() : {};
  const handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      handlers[name] = value;
    } else if (name === "class") {
      classes.push(value || "");
    } else if (isGiven(value)) {
      node.setAttribute(name, value === true ? "" : value);
    }
  }
  setHandlers(node, handlers);
  if (classes.length > 0) {
    node.setAttribute("class", classes.join(" ").trim());
  }
  const givenChildren = children.flat(Infinity).filter((child) => isGiven(child) && child !== "");
  node.append(...givenChildren);
  return node;
}

function isGiven(value) {
  return value !== false && value !== null && value !== undefined;
}

/** Replace a node's event handlers. The node keeps a list of them, so that `update` can copy them to another. */
function setHandlers(node, handlers) {
  for (const name of Object.keys(node.handlers ?? {})) {
    node[name] = null;
  }
  node.handlers = handlers;
  Object.assign(node, handlers);
}

function keyOf(node) {
  return `${node.nodeName} ${node.dataset?.key ?? ""}`;
}

/** Make `parent` hold `wanted`, reusing its nodes so that focus, scrolling and typing survive an update. */
export function patch(parent, wanted) {
  const reusable = Map.groupBy([...parent.childNodes], keyOf);
  const children = [];
  for (const node of wanted) {
    const existing = reusable.get(keyOf(node))?.shift();
    if (existing) {
      update(existing, node);
    }
    children.push(existing ?? node);
  }
  for (const unused of [...reusable.values()].flat()) {
    unused.remove();
  }
  for (const [index, child] of children.entries()) {
    const occupant = parent.childNodes[index];
    if (occupant !== child) {
      parent.insertBefore(child, occupant);
    }
  }
}

function update(existing, wanted) {
  if (existing === wanted) {
    return;
  }
  if (wanted.nodeType !== Node.TEXT_NODE) {
    updateElement(existing, wanted);
  } else if (existing.data !== wanted.data) {
    existing.data = wanted.data;
  }
}

function updateElement(existing, wanted) {
  const wasOpen = existing.open;
  // A select loses its value when `patch` takes its options.
  const value = wanted.value;
  copyAttributes(existing, wanted);
  setHandlers(existing, wanted.handlers);
  patch(existing, [...wanted.childNodes]);
  if (wasOpen) {
    existing.open = true;
  }
  const isBeingTyped = existing === document.activeElement;
  if (existing.nodeName === "SELECT" || (wanted.hasAttribute("value") && !isBeingTyped)) {
    existing.value = value;
  }
}

function copyAttributes(existing, wanted) {
  for (const name of existing.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) {
      existing.removeAttribute(name);
    }
  }
  for (const { name, value } of wanted.attributes) {
    if (existing.getAttribute(name) !== value) {
      existing.setAttribute(name, value);
    }
  }
}
