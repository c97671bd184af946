// Keeps the reader's place in each entry of the history, so that Reload, Back and Forward return to it.

import { byId } from "./dom.js";
import { leftOutParts } from "./left-out.js";
import { showView, shownView } from "./views.js";

const BLOCKS = "#body :is(p, li, h1, h2, h3, h4, h5, h6, pre, tr, summary)";
// An entry's own state cannot be changed once the reader has left it, so the places are stored beside the history.
let shownEntry = null;

export const newEntry = () => `place ${Math.random()}`;

/** Call it before the text that is shown goes away. */
export function leavePlace() {
  if (!shownEntry || byId("result").hidden) return;
  const blocks = [...document.querySelectorAll(BLOCKS)];
  // A block, unlike a distance from the top, is still the same place at another width or under a notice.
  const index = blocks.findIndex((block) => block.checkVisibility() && block.getBoundingClientRect().bottom > 0);
  const place = {
    block: scrollY ? index : -1,
    top: blocks[index]?.getBoundingClientRect().top,
    view: shownView(),
    opened: leftOutParts().map(({ open }) => open),
  };
  sessionStorage.setItem(shownEntry, JSON.stringify(place));
}

/** Goes to where the reader left this entry, else to its marked passage, else to the start of its text. */
export function takePlace(entry) {
  shownEntry = entry;
  const place = JSON.parse(sessionStorage.getItem(entry));
  const mark = byId("content").querySelector(":scope > div mark");
  if (place) returnTo(place);
  else if (mark?.checkVisibility()) scrollBy(0, mark.getBoundingClientRect().top - innerHeight / 4);
  else if (byId("reader").getBoundingClientRect().top < 0) byId("reader").scrollIntoView();
}

function returnTo({ block, top, view, opened }) {
  showView(view);
  leftOutParts().forEach((part, index) => (part.open = opened[index]));
  const found = document.querySelectorAll(BLOCKS)[block];
  scrollTo(0, found ? scrollY + found.getBoundingClientRect().top - top : 0);
}

addEventListener("pagehide", leavePlace);
history.scrollRestoration = "manual";
