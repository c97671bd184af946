// The switch between the formatted text and the agent's.

import { byId } from "./dom.js";

export const shownView = () => byId("views").querySelector(":checked").value;

export function showView(name) {
  byId("views").querySelector(`[value="${name}"]`).checked = true;
  byId("content").hidden = name !== "reader";
  byId("agent-text").hidden = name !== "agent";
}

byId("views").onchange = ({ target }) => showView(target.value);
