// Builds the text from the service's tree. Only the tags below are made, with no attribute that a page chose.

import { byId, counted, element, fill } from "./dom.js";
import { highlight, patternFor } from "./highlight.js";
import { addressOf, only, plainRead, withoutScheme } from "./requests.js";

const TEXT_BLOCKS = new Set("p h1 h2 h3 h4 h5 h6 li pre th td".split(" "));
const TAGS = new Set([...TEXT_BLOCKS, ..."ul ol blockquote thead tbody tr hr code em strong s mark ins del small".split(" ")]);
const GLIMPSE_CHARS = 140;

export function showContent({ parts, from_reference, found_section }, request) {
  // A mark holds only in the text that its passage was cut from, which a section may have chosen.
  const withSection = (part) => ({ ...part, section: (from_reference && part.anchor) || found_section });
  const shown = built(parts.map(withSection), request);
  fill(byId("content"), shown.length ? shown : [element("p", { className: "nothing" }, ["There is no text to show."])]);
}

export const built = (parts, request) => parts.map((part) => ROLES[part.role](part, request));

/** Every link leads to a read on this page, never to another host. */
export function readLink(request, children, className = "") {
  return element("a", { href: addressOf(request), title: request.url, className }, children);
}

const ROLES = {
  text: indented,
  definition: indented,
  page: indented,
  byline: indented,
  operation: indented,
  answer: (part, request) => labelled("The model’s answer", part, request),
  summary: (part, request) => labelled("The model’s summary of what follows, not read word for word", part, request),
  passage,
  left_out: leftOut,
  pages: pageList,
};

function indented(part, request) {
  const made = body(part, request);
  made.classList.add(part.role);
  if (part.depth) made.dataset.depth = Math.min(part.depth, 3);
  return made;
}

function labelled(label, part, request) {
  return element("section", { className: "answer" }, [element("header", {}, [label]), body(part, request)]);
}

function passage(part, request) {
  const text = body(part, request);
  const pattern = patternFor(request);
  if (pattern) highlight(text, pattern);
  // The first heading is the page's own, which a passage needs only among those of other pages.
  const path = part.url || part.headings.length < 2 ? [...part.headings] : part.headings.slice(1);
  if (!path.length && part.url) path.push(part.title || withoutScheme(part.url));
  const [outer, last] = [path.slice(0, -1), path.at(-1)];
  const place = placeIn(part.anchor);
  const header = element("header", {}, [
    element("span", { dir: "auto" }, [
      outer.map((title) => `${title} › `).join(""),
      last !== place && last && element("strong", {}, [last]),
      place && element("span", { className: "place" }, [place]),
      part.dropped && element("em", {}, ["outside the main content"]),
    ]),
    readLink(readAround(part, request), ["Read here"]),
  ]);
  return element("section", { className: "passage" }, [header, text]);
}

/** A passage's page, lines or JSON Pointer. Any other anchor only repeats its heading. */
function placeIn(anchor) {
  const [, page] = anchor.match(/^page=(\d+)$/) ?? [];
  const [, first, last] = anchor.match(/^L(\d+)(?:-L(\d+))?$/) ?? [];
  if (page) return `Page ${page}`;
  if (first) return last ? `Lines ${first}–${last}` : `Line ${first}`;
  return anchor.startsWith("/") ? anchor : "";
}

function readAround({ url, mark, section, dropped, links }, request) {
  if (url) return { url, ...only(request, ["links"]), ...(links && { links }), mark };
  return plainRead(request, { ...(section && { section }), ...(dropped && { scope: "full" }), mark });
}

function pageList({ pages, label }) {
  const item = ({ url, title }) =>
    element("li", {}, [readLink({ url }, [title || withoutScheme(url)]), title && element("small", {}, [withoutScheme(url)])]);
  return element("section", { className: "pages" }, [element("header", {}, [label]), element("ul", {}, pages.map(item))]);
}

function leftOut(part, request) {
  const text = body(part, request);
  const words = [...text.querySelectorAll("p, li, h1, h2, h3, h4, h5, h6, td, pre")].filter((block) => !block.querySelector("p, li"));
  const glimpse = words.map((block) => block.textContent.trim()).filter(Boolean).join(" · ").slice(0, GLIMPSE_CHARS);
  const summary = element("summary", { title: counted(part.chars, "character") }, [
    element("b", {}, ["Left out"]),
    element("span", { dir: "auto" }, [glimpse]),
  ]);
  const rest = part.cut && readLink(plainRead(request, { scope: "full", offset: part.offset }), ["Read all of it in the full page"], "rest");
  return element("details", { className: "left-out" }, [summary, text, rest]);
}

function body(part, request) {
  return element("div", { dir: "auto" }, part.nodes.map((node) => build(node, request)));
}

function build(node, request) {
  if (typeof node === "string") return node;
  const children = node.children.map((child) => build(child, request));
  // A newline keeps the words of two blocks, or of two lines, apart for highlighting.
  if (TEXT_BLOCKS.has(node.tag)) children.push("\n");
  switch (node.tag) {
    case "a":
      return node.url ? readLink(linked(node.url, request), children) : element("span", {}, children);
    case "br":
      return element("span", {}, ["\n", element("br")]);
    case "diff":
      return element("pre", { className: "diff" }, [element("span", {}, children)]);
    case "image":
      return element("span", { className: "image" }, children);
    case "table":
      return element("div", { className: "table" }, [element("table", {}, children)]);
    default:
      return element(TAGS.has(node.tag) ? node.tag : "span", node.start === undefined ? {} : { start: node.start }, children);
  }
}

const linked = (url, request) => plainRead(request, { url });
