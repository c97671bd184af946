// Shows one result: where it came from, its notes, its text and what can be done with it.

import { leftOut, saveFile, saveMarkdown } from "./api.js";
import { built, showContent } from "./content.js";
import { button, byId, counted, element, fill, offer } from "./dom.js";
import { showLeftOut } from "./left-out.js";
import { showOutline } from "./outline.js";
import { showPager } from "./pager.js";
import { plainRead, without, withoutScheme } from "./requests.js";
import { showSaving } from "./saving.js";

// The contents, the marks in the text and the pager show these.
const SHOWN_ELSEWHERE = ["sections", "left_out", "more", "next_page", "inside_code", "inside_table"];
const KINDS = { extracted: "main content", full: "full page", verbatim: "as served", file: "not text" };

/** `read` starts another request, and `attempt` runs an action that may fail. */
export function showResult(preview, asked, trail, { read, attempt }) {
  const { result, names = {}, outline = [] } = preview;
  // What leads on from here starts from the page itself, without a fragment that names one of its sections.
  const request = { ...asked, url: preview.page_url ?? asked.url };
  const place = ({ anchor, offset }) => (anchor ? { section: anchor } : { offset });
  byId("result").hidden = false;
  document.body.classList.remove("landing");
  showHeading(preview);
  showSaving(preview.tokens, request.scope);
  showOutline(outline, preview.range_in_outline && preview.range, (section) => read(plainRead(request, place(section))));
  showPager(preview, asked, trail, read);
  showSection(preview.section, request, read);
  fill(byId("notes"), preview.notes.filter(({ code }) => !SHOWN_ELSEWHERE.includes(code)).map((shown) => note(shown, asked, read)));
  showContent(preview, request);
  showLeftOut(result.dropped_share, async () => built(await leftOut(plainRead(request)), request), attempt);
  byId("agent-text").textContent = preview.agent_text;
  offer("save-markdown", names.markdown && (() => attempt(() => saveMarkdown(plainRead(request), names.markdown))));
  offer("save-file", names.file && (() => attempt(() => saveFile(result.path, names.file))));
}

export function hideResult() {
  byId("result").hidden = true;
  document.body.classList.add("landing");
  document.title = "fetchwell";
}

function showHeading({ result, source, from_reference }) {
  const title = result.title || withoutScheme(source);
  document.title = `${title} · fetchwell`;
  byId("title").textContent = title;
  Object.assign(byId("source"), { href: source, textContent: source });
  byId("ref").textContent = [...new Set([result.ref, result.commit])].filter(Boolean).map(shortened).join(" · ");
  const age = result.cached ? `cached ${counted(result.age, "second")} ago` : "fetched now";
  const kind = from_reference ? "API reference" : KINDS[result.kind];
  byId("facts").textContent = result.status ? [result.content_type, kind, age].filter(Boolean).join(" · ") : "";
}

const shortened = (ref) => ref.replace(/^([\da-f]{10})[\da-f]{30,}$/, "$1");

function showSection(name, request, read) {
  byId("section").hidden = !name;
  byId("section-name").textContent = name;
  byId("whole-page").onclick = () => read(without(request, "section", "offset", "mark", "fresh"));
}

function note({ code, message }, request, read) {
  const render = code === "needs_javascript" && !request.render;
  const action = render && button("Run it in a browser", () => read({ ...request, render: true }));
  return element("li", {}, [element("span", {}, [message]), action, element("code", {}, [code])]);
}
