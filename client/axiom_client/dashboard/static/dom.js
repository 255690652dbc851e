// Building and updating the page. A string only ever becomes a text node, so nothing that an agent wrote can be markup.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "g", "path", "rect", "circle", "text", "line", "title", "defs", "marker"]);

/** `h("a.row.quiet", {href, onclick}, ...children)`. The attributes may be left out, and so may any false child. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag || "div");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  node.handlers = {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = node.handlers[key] = value;
    else if (key === "class") classes.push(value || "");
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) node.setAttribute("class", classes.join(" ").trim());
  node.append(...children.flat(Infinity).filter((child) => child !== false && child != null && child !== ""));
  return node;
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

/** Make `parent` hold `wanted`, reusing its nodes so that focus, scrolling and typing survive an update. */
export function patch(parent, wanted) {
  const spare = Map.groupBy([...parent.childNodes], keyOf);
  const nodes = wanted.map((node) => {
    const old = spare.get(keyOf(node))?.shift();
    return old ? update(old, node) : node;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  nodes.forEach((node, index) => parent.childNodes[index] === node || parent.insertBefore(node, parent.childNodes[index]));
}

function update(old, node) {
  if (old === node) return old;
  if (node.nodeType === Node.TEXT_NODE) return Object.assign(old, old.data === node.data ? {} : { data: node.data });
  const isOpen = old.open;
  for (const { name } of [...old.attributes]) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const key of Object.keys(old.handlers)) old[key] = null;
  Object.assign(old, (old.handlers = node.handlers));
  const value = node.value;
  patch(old, [...node.childNodes]);
  if (isOpen) old.open = true;
  if (old.nodeName === "SELECT" || (node.hasAttribute("value") && old !== document.activeElement)) old.value = value;
  return old;
}
