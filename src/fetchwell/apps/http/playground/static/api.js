// Calls to the service. A failure is thrown as the service's own error object.

import { element } from "./dom.js";
import { modeOf, only, without } from "./requests.js";

const UNREACHABLE = { code: "offline", message: "Check that it is still running." };

// The token lasts as long as the tab, and never enters the address.
export const setToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => Boolean(sessionStorage.getItem("token"));

export async function preview(request, signal) {
  if (modeOf(request) !== "site") return (await call("preview", request, signal)).json();
  const question = { ...only(request, ["url", "version", "offset", "links", "max_chars"]), query: request.site };
  return (await call("preview/site", question, signal)).json();
}

export const leftOut = async (request) => (await call("preview", { ...request, left_out: true })).json();

export async function saveMarkdown(request, name) {
  const whole = without(request, "max_chars");
  const { content } = await (await call("v1/read", whole)).json();
  save(new Blob([content], { type: "text/markdown" }), name);
}

export async function saveFile(path, name) {
  save(await (await call(`.${path}`)).blob(), name);
}

async function call(path, body, signal) {
  const headers = hasToken() ? { Authorization: `Bearer ${asHeader(sessionStorage.getItem("token"))}` } : {};
  const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(path, { ...sent, headers, signal }).catch(() => Promise.reject(UNREACHABLE));
  if (reply.ok) return reply;
  // A proxy in front of the service answers in its own format.
  throw (await reply.json().catch(() => ({}))).error ?? UNREACHABLE;
}

/** A header takes one character for each byte. */
const asHeader = (text) => String.fromCharCode(...new TextEncoder().encode(text));

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
