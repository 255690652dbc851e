// Where today's code breaks a decision.

import { perform } from "../actions.js";
import { driftPlaces, expireAnswers } from "../background.js";
import { h } from "../dom.js";
import { openWaiver } from "../forms/checks.js";
import { button, pageOf, pager, searchBox } from "../parts/controls.js";
import {
  badge,
  code,
  countLabel,
  decisionLink,
  emptyCard,
  footnote,
  header,
  line,
  meta,
  problemNotices,
  row,
} from "../parts/display.js";
import { withQuery } from "../route.js";
import { app } from "../state.js";
import { counted, matches, number } from "../text.js";
import { sectionTabs } from "./sections.js";

export const title = "Drift";
export const needsCheckout = true;
const DECISIONS_A_PAGE = 20;
const MOST_PLACES = 5;
const PLACES_A_PAGE = 100;
const MOST_PLACES_IN_A_JOB = 50;

export function load() {
  return null;
}

function placeRow(violation, index) {
  const { decision, path, line: at, what } = violation;
  const waive = button("Waive", () => openWaiver({ decision, title: violation.title, paths: [path] }), {
    style: "ghost",
  });
  return row(`${path}:${at} ${index}`, h("span.plain", code(`${path}:${at}`)), meta(line(what)), waive);
}

function jobButton(violations) {
  async function post(change) {
    const places = violations.slice(0, MOST_PLACES_IN_A_JOB).map((each) => `- \`${each.path}:${each.line}\``);
    const { decision } = violations[0];
    // A job may go to a team, which must not learn a private project's decisions.
    const name = app.checkout.is_private ? `decision ${decision}` : `“${violations[0].title.slice(0, 300)}”`;
    const description = [
      `${counted(violations.length, "place")} to mend, for decision ${decision}:`,
      "",
      ...places,
    ].join("\n");
    await change("ChangeJob", { action: "post", title: `Bring the code in line with ${name}`, description });
    return "Posted. An agent can claim it.";
  }
  return button("Post a job", () => perform(`drift ${violations[0].decision}`, post));
}

function decisionCard(violations, isAlone) {
  const [first] = violations;
  const heading = h(
    "h2.toolbar",
    h("span.grow", decisionLink(first.decision, first.title), countLabel(violations.length)),
    badge(first.enforcement),
    jobButton(violations),
  );
  if (isAlone) {
    return h(
      "section.card",
      { key: first.decision },
      heading,
      pageOf(violations, PLACES_A_PAGE).map(placeRow),
      pager(violations.length, PLACES_A_PAGE),
    );
  }
  const more =
    violations.length > MOST_PLACES &&
    footnote(`All ${number(violations.length)} places`, withQuery({ q: first.decision }));
  return h("section.card", { key: first.decision }, heading, violations.slice(0, MOST_PLACES).map(placeRow), more);
}

function findings({ violations, problems }, search) {
  if (violations.length === 0) {
    const extent = problems.length > 0 ? "In the files that could be read, nothing" : "Nothing";
    return emptyCard("No drift", `${extent} breaks a decision that has a check.`);
  }
  const found = violations.filter((each) => matches(`${each.decision} ${each.title} ${each.path}`, search));
  const groups = [...Map.groupBy(found, (each) => each.decision).values()];
  if (groups.length <= 1) {
    return groups.length === 0 ? emptyCard("Nothing matches") : decisionCard(groups[0], true);
  }
  return [
    pageOf(groups, DECISIONS_A_PAGE).map((group) => decisionCard(group, false)),
    pager(groups.length, DECISIONS_A_PAGE),
  ];
}

function checkAgain() {
  expireAnswers();
  app.redraw();
}

export function draw(_, { query }) {
  const { value, error, isAsking } = driftPlaces();
  const waiting = error ? emptyCard("The code could not be checked", error) : emptyCard("Reading the code…");
  return [
    header(
      "Checks",
      "Code that breaks a decision, and was there before its check or got past it.",
      button("Check again", checkAgain, { isBusy: isAsking }),
    ),
    sectionTabs("checks"),
    value?.violations.length > 0 && h(".toolbar", searchBox("Search by decision or file")),
    value ? [problemNotices(value.problems), findings(value, query.q)] : waiting,
  ];
}
