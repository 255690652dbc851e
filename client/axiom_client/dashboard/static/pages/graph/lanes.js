// Laying decisions out in swim lanes. Time runs left to right by rank, so that a busy day has as much room as it needs.
//
// The view is a row of columns that each hold a run of consecutive decisions. A lane shows a column's decisions as
// cards if they fit, and as one cluster if not, so the number of shapes on screen never depends on the project's size.

// Sizes are in pixels.
export const COLUMN_WIDTH = 196;
export const CARD = { width: 172, height: 42, radius: 7 };
export const CLUSTER = { width: 116, height: 34, radius: 17 };
export const LABELS_WIDTH = 128;
export const AXIS_HEIGHT = 34;
const ROW_HEIGHT = 50;
const LANE_PADDING = 6;
const MOST_LANES = 7;
const TYPES = ["architectural", "technical", "product", "constraint"];

function typeOf(node) {
  return node.type;
}

function areaOf(node) {
  return node.area || "everywhere";
}

function typeLanes(nodes) {
  const used = new Set(nodes.map(typeOf));
  return TYPES.filter((type) => used.has(type));
}

function areaLanes(nodes) {
  const byArea = Map.groupBy(nodes, areaOf);
  const largestFirst = [...byArea.keys()].sort((a, b) => byArea.get(b).length - byArea.get(a).length);
  if (largestFirst.length <= MOST_LANES) {
    return largestFirst;
  }
  return [...largestFirst.slice(0, MOST_LANES - 1), "other areas"];
}

/** Return the lanes' names and height, with functions that give a node's lane and the middle of a lane. */
function divideIntoLanes(nodes, grouping, pictureHeight) {
  const nameOf = grouping === "area" ? areaOf : typeOf;
  const names = grouping === "area" ? areaLanes(nodes) : typeLanes(nodes);
  const height = (pictureHeight - AXIS_HEIGHT) / names.length;
  function laneOf(node) {
    const lane = names.indexOf(nameOf(node));
    return lane === -1 ? names.length - 1 : lane;
  }
  function middleOf(lane) {
    return AXIS_HEIGHT + (lane + 0.5) * height;
  }
  return { names, height, laneOf, middleOf };
}

function visibleColumns(nodes, { perColumn, left, width }) {
  const first = Math.max(0, Math.floor(left) - 1);
  const end = Math.min(Math.ceil(nodes.length / perColumn), Math.ceil(left + width / COLUMN_WIDTH));
  const columns = [];
  for (let index = first; index < end; index++) {
    const x = LABELS_WIDTH + (index - left + 0.5) * COLUMN_WIDTH;
    columns.push({ x, nodes: nodes.slice(index * perColumn, (index + 1) * perColumn) });
  }
  return columns;
}

function shapesIn(column, lanes) {
  const mostCards = Math.max(1, Math.floor((lanes.height - LANE_PADDING) / ROW_HEIGHT));
  const shapes = [];
  for (const [lane, nodes] of Map.groupBy(column.nodes, lanes.laneOf)) {
    const middle = lanes.middleOf(lane);
    if (nodes.length > mostCards) {
      shapes.push({ x: column.x, y: middle, nodes, isCluster: true });
      continue;
    }
    for (const [index, node] of nodes.entries()) {
      const rowsBelowMiddle = index - (nodes.length - 1) / 2;
      shapes.push({ x: column.x, y: middle + rowsBelowMiddle * ROW_HEIGHT, nodes: [node], isCluster: false });
    }
  }
  return shapes;
}

/** Return the lanes, the columns and shapes in or near the viewport, and the shape that stands for each node's id. */
export function layOut(nodes, grouping, viewport) {
  const lanes = divideIntoLanes(nodes, grouping, viewport.height);
  const columns = visibleColumns(nodes, viewport);
  const shapes = columns.flatMap((column) => shapesIn(column, lanes));
  const shapeById = new Map();
  for (const shape of shapes) {
    for (const node of shape.nodes) {
      shapeById.set(node.id, shape);
    }
  }
  return { lanes, columns, shapes, shapeById };
}
