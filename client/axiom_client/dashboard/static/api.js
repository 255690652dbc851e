// Talking to the daemon, and the address bar as the page's state.

const token = new URLSearchParams(location.search).get("token");

/** `root` is the checkout that requests are about. The app sets the two functions. */
export const state = { root: "", refresh() {}, redraw() {} };

export async function ask(name, body = {}, root = state.root) {
  const response = await fetch(`/api/${name}?${new URLSearchParams({ root })}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  });
  if (response.status === 401) throw new Error("This address has expired. Run `axiomctl dashboard` for a new one.");
  const { result, error } = await response.json();
  if (error) throw new Error(error);
  return result;
}

const slow = new Map();

/** For what takes long: `{value}` or `{error}` once known, and `{}` until then. It is asked again when it is old. */
export function later(name, body = {}, seconds = 30) {
  const key = JSON.stringify([state.root, name, body]);
  const entry = slow.get(key) ?? { at: -Infinity };
  slow.set(key, entry);
  if (!entry.isAsking && performance.now() - entry.at > seconds * 1000) {
    entry.isAsking = true;
    ask(name, body)
      .then((value) => ({ value, error: null }))
      .catch((error) => ({ value: null, error: error.message }))
      .then((outcome) => {
        Object.assign(entry, outcome, { isAsking: false, at: performance.now() });
        state.redraw();
      });
  }
  return entry;
}

export const expire = () => slow.forEach((entry) => (entry.at = -Infinity));

export const downloadUrl = (format) => `/download/${format}?${new URLSearchParams({ token, root: state.root })}`;

/** `#/PROJECT/PAGE/ID?QUERY` */
export function route() {
  const [path, query] = location.hash.slice(2).split("?");
  const [project = "", page = "", id = ""] = path.split("/");
  return { project, page: page || "overview", id, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(page, id = "", query = {}, project = route().project) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${project}/${page}${id && `/${encodeURIComponent(id)}`}${search && `?${search}`}`;
}

/** The present view with some of its query changed. */
export function withQuery(changes) {
  const { page, id, query } = route();
  return link(page, id, { ...query, ...changes });
}

export function setQuery(changes) {
  location.replace(withQuery({ offset: "", before: "", ...changes }));
}
