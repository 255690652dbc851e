// Laying decisions out in swim lanes. Time runs left to right by rank, so that a busy day has as much room as it needs.
//
// The view is a row of columns that each hold `per` decisions in a row of time. A lane shows a column's decisions as
// cards if they fit, and as one cluster if not, so the number of things on screen never depends on the project's size.

export const COLUMN = 196;
export const CARD = { width: 172, height: 42, step: 50 };
export const LEFT = 128;
export const TOP = 34;
const MOST_LANES = 7;
const TYPES = ["architectural", "technical", "product", "constraint"];

/** The names of the lanes, and the lane of each node. */
export function lanesOf(nodes, by) {
  const nameOf = (node) => (by === "area" ? node.area || "everywhere" : node.type);
  const sizes = [...Map.groupBy(nodes, nameOf)].sort((a, b) => b[1].length - a[1].length).map(([name]) => name);
  const names = by === "area" ? sizes : TYPES.filter((type) => sizes.includes(type));
  if (names.length > MOST_LANES) names.splice(MOST_LANES - 1, Infinity, "other areas");
  return { names, laneOf: (node) => (names.indexOf(nameOf(node)) + names.length) % names.length };
}

/** The things to draw, each with its nodes and centre, and the thing that stands for each node in or near the view. */
export function layOut(nodes, lanes, { per, left }, size) {
  const laneHeight = (size.height - TOP) / lanes.names.length;
  const rows = Math.max(1, Math.floor((laneHeight - 6) / CARD.step));
  const first = Math.max(0, Math.floor(left) - 1);
  const last = Math.min(Math.ceil(nodes.length / per), Math.ceil(left + size.width / COLUMN));
  const [things, columns, thingOf] = [[], [], new Map()];
  for (let column = first; column < last; column++) {
    const [held, x] = [nodes.slice(column * per, (column + 1) * per), LEFT + (column - left + 0.5) * COLUMN];
    columns.push({ x, nodes: held });
    for (const [lane, members] of Map.groupBy(held, lanes.laneOf)) {
      const middle = TOP + (lane + 0.5) * laneHeight;
      const groups = members.length <= rows ? members.map((node) => [node]) : [members];
      groups.forEach((group, index) => {
        const thing = { x, y: middle + (index - (groups.length - 1) / 2) * CARD.step, nodes: group, isCluster: members.length > rows };
        things.push(thing);
        for (const node of group) thingOf.set(node.id, thing);
      });
    }
  }
  return { things, columns, thingOf, laneHeight };
}
