// A request holds the arguments of one tool call. `site`, which may be empty, makes it a question to the site.

export const OPTIONS = ["scope", "links", "accept", "max_chars", "follow_redirects", "fresh", "render"];
const LOOK_UPS = ["query", "find", "outline", "prompt", "site"];
const NAMES = ["url", "section", "offset", "mark", "version", ...LOOK_UPS, ...OPTIONS];

export const modeOf = (request) => LOOK_UPS.find((name) => name in request) ?? "page";
export const addressOf = (request) => `?${new URLSearchParams(request)}`;
export const withoutScheme = (url) => url.replace(/^https?:\/\//, "");

export function requestIn(address) {
  const request = only(Object.fromEntries(new URLSearchParams(address)), NAMES);
  return request.url ? request : null;
}

export function only(request, names) {
  return Object.fromEntries(Object.entries(request).filter(([name]) => names.includes(name)));
}

export function without(request, ...names) {
  return only(request, NAMES.filter((name) => !names.includes(name)));
}

/** The same read from another offset. It does not bypass the cache again, so that the windows join. */
export function continued(request, offset) {
  return { ...without(request, "fresh", "offset", "mark"), ...(offset ? { offset } : {}) };
}

/** A plain read of the same page, with no section, offset or look-up but those in `place`. */
export function plainRead(request, place = {}) {
  return { url: request.url, ...without(only(request, OPTIONS), "fresh"), ...place };
}
