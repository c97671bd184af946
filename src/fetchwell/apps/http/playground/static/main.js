// Joins the parts: a request is read, its result is shown, and the address is made to restore it.

import { preview } from "./api.js";
import { cancel, whileBusy } from "./busy.js";
import { byId } from "./dom.js";
import { fillForm, watchForm } from "./form.js";
import { hideNotice, showFailure, showLinkedRead, showRedirect } from "./notice.js";
import { leavePlace, newEntry, takePlace } from "./place.js";
import { addressOf, requestIn, withoutScheme } from "./requests.js";
import { hideResult, showResult } from "./result.js";

/** A failure or a redirect leaves the last result and its address as they are. `entry` names it in the history. */
async function read(request, trail = [], entry = newEntry()) {
  fillForm(request);
  const retry = () => read(request, trail, entry);
  try {
    const found = await whileBusy(`Reading ${withoutScheme(request.url)}`, (signal) => preview(request, signal));
    if (!found) return;
    if (found.redirect) return showRedirect(found.redirect, () => read({ ...request, url: found.redirect }));
    leavePlace();
    remember(request, { trail, entry });
    hideNotice();
    showResult(found, request, trail, { read, attempt: (action) => attempt(action, request) });
    takePlace(entry);
    keepFocus();
  } catch (error) {
    showFailure(error, { request, retry, read });
  }
}

function attempt(action, request) {
  action().then(hideNotice, (error) => showFailure(error, { request, retry: () => attempt(action, request), read }));
}

function remember(request, state) {
  const isSame = addressOf(request) === addressOf(requestIn(location.search) ?? {});
  history[isSame ? "replaceState" : "pushState"](state, "", addressOf(request));
}

/** The focus stays where it was, unless that has gone. */
function keepFocus() {
  const focused = document.activeElement;
  if (focused === document.body || !focused.checkVisibility()) byId("body").focus({ preventScroll: true });
}

/** Only this page writes history.state, so a read that has one was started by the user before. */
function restore() {
  const request = requestIn(location.search);
  if (!request) {
    cancel();
    leavePlace();
    hideNotice();
    hideResult();
    fillForm({});
    byId("url").focus();
  } else if (history.state || document.documentElement.dataset.openedBy === "user") {
    read(request, history.state?.trail, history.state?.entry);
  } else {
    fillForm(request);
    showLinkedRead(request, () => read(request));
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  read(requestIn(link.search));
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
byId("cancel").onclick = () => {
  cancel();
  byId("url").focus();
};
addEventListener("popstate", restore);
watchForm(read);
restore();
