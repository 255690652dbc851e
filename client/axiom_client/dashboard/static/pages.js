// Each page has a `title`, `load(route)`, which asks the daemon, and `draw(data, route, checkout)`, which only builds
// nodes. It may also have `afterDraw()`, which runs once those nodes are in the document.

import * as audit from "./pages/audit.js";
import * as board from "./pages/board.js";
import * as conflicts from "./pages/conflicts.js";
import * as decisions from "./pages/decisions.js";
import * as graph from "./pages/graph.js";
import * as memory from "./pages/memory.js";
import * as overview from "./pages/overview.js";

export const PAGES = { overview, conflicts, decisions, graph, board, memory, audit };
