// The address bar as the page's state: `#/PROJECT/PAGE/ID?QUERY`.

/** Return the project, page, id and query that the address bar names. */
export function currentRoute() {
  const [path, search] = location.hash.slice(2).split("?");
  const [project = "", page = "", id = ""] = path.split("/");
  const query = Object.fromEntries(new URLSearchParams(search));
  return { project, page: page || "overview", id, query };
}

/** Return the address of a page, leaving the empty values out of its query. */
export function link(page, id = "", query = {}, project = currentRoute().project) {
  let address = `#/${project}/${page}`;
  if (id) {
    address += `/${encodeURIComponent(id)}`;
  }
  const given = Object.entries(query).filter(([, value]) => value);
  if (given.length > 0) {
    address += `?${new URLSearchParams(given)}`;
  }
  return address;
}

/** Go to an address that `link` returned. */
export function navigate(address) {
  location.hash = address;
}

/** Return the address of the present view with some of its query changed. */
export function withQuery(changes) {
  const { page, id, query } = currentRoute();
  return link(page, id, { ...query, ...changes });
}

/** Change the present view's query, and go back to its first page of results. */
export function setQuery(changes) {
  location.replace(withQuery({ offset: "", before: "", ...changes }));
}
