// Where the shown text lies in the page, and the ways back and on. They go by what is shown, never by the form.

import { readLink } from "./content.js";
import { button, byId, counted, element, fill, number } from "./dom.js";
import { continued, modeOf, plainRead } from "./requests.js";

/** `trail` holds the offsets of the windows that led here. Without one, `previous` is a whole window back. */
export function showPager({ result, range, notes, offset, previous }, request, trail, read) {
  const more = result.next_offset ?? null;
  const goOn = more !== null && (() => read(continued(request, more), [...trail, offset]));
  const before = trail.at(-1) ?? previous;
  const goBack = offset > 0 && (() => read(continued(request, before), trail.slice(0, -1)));
  byId("pager").hidden = !goOn && !goBack;
  enable("previous", goBack);
  enable("next", goOn);
  byId("position").textContent = position(result, range, modeOf(request));
  byId("progress").hidden = !range;
  for (const edge of ["start", "end"]) byId("progress").style.setProperty(`--${edge}`, range ? range[edge] / range.total : 0);
  const nextPage = !goOn && result.next_url && readLink(plainRead(request, { url: result.next_url }), ["Go to the next page"]);
  const unshown = notes.find(({ code }) => code === "more");
  fill(byId("onward"), [unshown && element("p", {}, [unshown.message]), goOn && button("Continue reading", goOn), nextPage]);
}

/** A button that is `disabled` would lose the focus on the first or last window. */
function enable(id, action) {
  Object.assign(byId(id), { ariaDisabled: String(!action), onclick: action || null });
}

function position(result, range, mode) {
  if (mode === "site") return `${counted(result.pages_read, result.commit ? "file" : "page")} read of ${number(result.pages_known)} known`;
  if ("match_count" in result) return counted(result.match_count, "match", "matches");
  if (result.outline) return counted(result.outline.length, "section");
  if (!range) return result.passages ? counted(result.passages.length, "passage") : "";
  if (range.end - range.start === range.total) return `All ${counted(range.total, "character")}`;
  return `${number(range.start)}–${number(range.end)} of ${counted(range.total, "character")}`;
}
