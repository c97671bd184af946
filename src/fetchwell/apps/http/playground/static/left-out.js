// The button that shows what extraction left out. It never takes the reader away from what is shown.

import { byId, fill, percent } from "./dom.js";
import { showView } from "./views.js";

const toggle = byId("show-left-out");
const elsewhere = byId("elsewhere");

export const leftOutParts = () => [...byId("content").querySelectorAll(".left-out")];

/** `listAll` gives the whole page's parts, for when none of them stood in the text that is shown. */
export function showLeftOut(share, listAll, attempt) {
  const list = byId("elsewhere-parts");
  const ours = byId("content").firstChild;
  const press = async () => {
    const open = toggle.ariaPressed !== "true";
    const parts = leftOutParts();
    const all = open && !parts.length ? await listAll() : [];
    if (!ours.isConnected) return; // Another result has come meanwhile.
    toggle.ariaPressed = open;
    for (const part of parts) part.open = open;
    fill(list, all);
    if (all.length === 1) all[0].open = true;
    elsewhere.hidden = !all.length;
    showView("reader");
    if (open) (parts[0] ?? elsewhere).scrollIntoView({ block: "nearest" });
  };
  elsewhere.hidden = true;
  toggle.textContent = `${share < 0.01 ? "Under 1%" : percent(share)} of the text left out`;
  Object.assign(toggle, { hidden: !share, ariaPressed: "false", onclick: () => attempt(press) });
}
