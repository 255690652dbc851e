// Slow requests, which no page waits for.

import { ask } from "./api.js";
import { app } from "./state.js";

// After a change they wait this long, so that they do not slow down the next one.
const QUIET_MS = 1500;

const answers = new Map();
let quietUntil = 0;

/** Return a request's last answer, `{value, askedAt}` or `{error}` or at first neither, and ask again if that is old. */
export function askInBackground(name, body = {}, maxAgeSeconds = 60) {
  const key = JSON.stringify([app.checkout?.root, name, body]);
  if (!answers.has(key)) {
    answers.set(key, { validUntil: 0, isAsking: false });
  }
  const answer = answers.get(key);
  const now = performance.now();
  if (now >= answer.validUntil && now >= quietUntil && !answer.isAsking) {
    renew(answer, name, body, maxAgeSeconds);
  }
  return answer;
}

async function renew(answer, name, body, maxAgeSeconds) {
  const askedAt = performance.now();
  answer.isAsking = true;
  answer.validUntil = Infinity;
  try {
    Object.assign(answer, { value: await ask(name, body), error: null, askedAt });
  } catch (error) {
    Object.assign(answer, { value: null, error: error.message, askedAt });
  }
  answer.isAsking = false;
  const hasExpiredMeanwhile = answer.validUntil === 0;
  answer.validUntil = hasExpiredMeanwhile ? 0 : performance.now() + maxAgeSeconds * 1000;
  app.redraw();
}

/** Have each answer asked for again when it is next needed. */
export function expireAnswers() {
  for (const answer of answers.values()) {
    answer.validUntil = 0;
  }
}

/** Do the same after a change, once no other has followed it for a moment. */
export function expireAnswersSoon() {
  expireAnswers();
  quietUntil = performance.now() + QUIET_MS;
  setTimeout(app.redraw, QUIET_MS + 10);
}

/** Return the answer that says in how many places the code breaks each decision. */
export function drift() {
  return askInBackground("GetDrift", { most_listed: 0 }, 300);
}

/** Return the answer that also lists those places, of which there may be many thousands. */
export function driftPlaces() {
  return askInBackground("GetDrift", {}, 300);
}
