// Talking to the daemon.

const token = new URLSearchParams(location.search).get("token");

/** `root` is the checkout that requests are about. app.js sets `refresh`, which loads the page again, and `redraw`. */
export const app = { root: "", refresh() {}, redraw() {} };

/** Send a request to the daemon and return its result. Throws the daemon's error. */
export async function ask(name, body = {}) {
  const query = new URLSearchParams({ root: app.root });
  const response = await fetch(`/api/${name}?${query}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  });
  if (response.status === 401) {
    throw new Error("This address has expired. Run `axiomctl dashboard` for a new one.");
  }
  const { result, error } = await response.json();
  if (error) {
    throw new Error(error);
  }
  return result;
}

const backgroundAnswers = new Map();

/** Return a slow request's last answer, `{value}` or `{error}` or at first neither, and ask again if that is old. */
export function askInBackground(name, body = {}, maxAgeSeconds = 30) {
  const key = JSON.stringify([app.root, name, body]);
  if (!backgroundAnswers.has(key)) {
    backgroundAnswers.set(key, { answeredAt: -Infinity, isAsking: false });
  }
  const answer = backgroundAnswers.get(key);
  const isOld = performance.now() - answer.answeredAt > maxAgeSeconds * 1000;
  if (isOld && !answer.isAsking) {
    renewAnswer(answer, name, body);
  }
  return answer;
}

async function renewAnswer(answer, name, body) {
  answer.isAsking = true;
  try {
    answer.value = await ask(name, body);
    answer.error = null;
  } catch (error) {
    answer.value = null;
    answer.error = error.message;
  }
  answer.isAsking = false;
  answer.answeredAt = performance.now();
  app.redraw();
}

/** Make `askInBackground` ask again for each answer when it is next needed. */
export function expireAnswers() {
  for (const answer of backgroundAnswers.values()) {
    answer.answeredAt = -Infinity;
  }
}

/** Return the address of the checkout's export in a format. */
export function downloadUrl(format) {
  const query = new URLSearchParams({ token, root: app.root });
  return `/download/${format}?${query}`;
}
