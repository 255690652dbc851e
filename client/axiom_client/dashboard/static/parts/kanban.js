// A board whose tickets move between columns, by dragging or through a menu.
//
// A board is `{columns, columnOf, move, describe}`: the heading of each column by its name, and functions that give an
// item's column, move an item to a column, and build the content of an item's ticket.

import { h } from "../dom.js";
import { button } from "./controls.js";
import { countLabel, firstOf } from "./display.js";

const MOST_TICKETS = 30;

let dragged = null;
let movedByMenu = null;

/** Give the focus to the ticket that was moved through its menu, which is a new element in its new column. */
export function focusMovedTicket() {
  if (!movedByMenu) {
    return;
  }
  const tickets = [...document.querySelectorAll(".ticket")];
  const moved = tickets.find((node) => node.dataset.key === movedByMenu.id && node !== movedByMenu.oldTicket);
  if (!moved) {
    return;
  }
  if (document.activeElement === document.body) {
    moved.querySelector(".move summary").focus();
  }
  movedByMenu = null;
}

function moveMenu(board, item) {
  function choose(event, column) {
    const menu = event.target.closest("details");
    menu.open = false;
    menu.firstChild.focus();
    movedByMenu = { id: item.id, oldTicket: menu.parentNode };
    board.move(item, column);
  }
  const others = Object.keys(board.columns).filter((column) => column !== board.columnOf(item));
  const buttons = others.map((column) => button(board.columns[column], (event) => choose(event, column)));
  return h("details.move", h("summary", "Move to…"), h(".actions", buttons));
}

function ticket(board, item) {
  function ondragstart(event) {
    dragged = { board, item };
    event.dataTransfer.setData("text/plain", item.id);
  }
  const attributes = { draggable: "true", "data-key": item.id, ondragstart };
  return h("article.ticket", attributes, board.describe(item), moveMenu(board, item));
}

function canDrop(board, column) {
  return dragged?.board === board && board.columnOf(dragged.item) !== column;
}

function columnSection(board, column, allItems) {
  function ondragover(event) {
    if (canDrop(board, column)) {
      event.preventDefault();
    }
  }
  function ondrop(event) {
    event.preventDefault();
    if (canDrop(board, column)) {
      board.move(dragged.item, column);
    }
    dragged = null;
  }
  const heading = board.columns[column];
  const items = allItems.filter((item) => board.columnOf(item) === column);
  const tickets = firstOf(items, MOST_TICKETS, (item) => ticket(board, item));
  return h(
    "section.column",
    { "aria-label": heading, ondragover, ondrop },
    h("h3", heading, countLabel(items.length)),
    h(".tickets", tickets),
  );
}

/** Build a board's columns, with a ticket for each item. */
export function kanban(board, items) {
  const columns = Object.keys(board.columns).map((column) => columnSection(board, column, items));
  return h(".kanban", columns);
}
