// What stands between the person and a result. Each notice leads with the next step, and takes the focus to it.

import { hasToken, setToken } from "./api.js";
import { readLink } from "./content.js";
import { byId, element, fill, offer } from "./dom.js";
import { fieldFor, labelOf, pointAt } from "./form.js";
import { plainRead, without } from "./requests.js";

const CORRECT_THE_URL = {
  invalid_url: "That is not a web address. Correct it above.",
  dns: "No such site was found. Check the spelling above.",
  tls: "The site could not be reached securely. Check the address above.",
  blocked: "This service may not read that address. Try another.",
  robots: "The site asks robots not to read that page. Try another.",
  too_large: "That page is too large. Try another.",
  too_many_redirects: "That address redirects without end. Try another.",
  unreadable: "That file could not be read. Try another.",
  http_status: "The site refused that address. Check it above.",
};
const TRY_AGAIN = {
  connect: "The site could not be reached.",
  timeout: "The site took too long.",
  http_status: "The site had a problem.",
  overloaded: "The service is busy.",
  offline: "The service did not answer.",
};

export function hideNotice() {
  byId("notice").hidden = true;
}

/** `retry` repeats what failed, and `read` starts another request. */
export function showFailure(error, { request, retry, read }) {
  if (error.code === "unauthorized") return askForToken(retry);
  if (error.code === "invalid_option") return showWrongOption(error, request, read);
  if (error.suggestions) return showSuggestions(error, request);
  const detail = [error.message, error.hint].filter(Boolean).join("\n");
  const mayPass = error.code === "http_status" && (error.status === 429 || error.status >= 500);
  if (mayPass || !(error.code in CORRECT_THE_URL)) {
    return show(TRY_AGAIN[error.code] ?? "That did not work.", detail, ["Try again", retry]);
  }
  show(error.status === 404 ? "The site has no such page. Check the address above." : CORRECT_THE_URL[error.code], detail);
  pointAt("url");
}

export function showRedirect(target, follow) {
  const detail = `It leads to ${target}, which has not been contacted. An agent is told the same, and decides for itself.`;
  show("That address redirects to another site.", detail, [`Follow to ${new URL(target).host}`, follow], "question");
}

export function showLinkedRead(request, read) {
  const detail = `A link from elsewhere asks this service to read ${request.url}. Nothing has been fetched yet.`;
  show("Read this address?", detail, ["Yes, read it", read], "question");
}

function showSuggestions({ message, suggestions }, request) {
  show("The site has no such page. Try one of these:", message);
  const link = (url) => readLink({ ...without(request, "section", "offset", "mark"), url }, [url]);
  fill(byId("suggestions"), suggestions.map((url) => element("li", {}, [link(url)])));
  byId("suggestions").querySelector("a").focus();
}

function showWrongOption(error, request, read) {
  const [name] = error.message.split(" ");
  // A version that matches no tag is the one error that does not open with its option's name.
  const field = fieldFor(name) ?? (request.version && "version");
  if (name === "render") {
    const action = ["Read without a browser", () => read(without(request, "render"))];
    show("This service has no browser.", "Its operator can enable one with the browser setting.", action);
  } else if (field) {
    show(`Correct “${labelOf(field)}” above.`, fieldFor(name) ? error.message.replace(name, "It") : error.message);
    pointAt(field);
  } else {
    show("That request cannot be read.", `${error.message} ${error.hint}`, ["Read the whole page", () => read(plainRead(request))]);
  }
}

function askForToken(retry) {
  const title = hasToken() ? "That token is not right. Enter it again." : "Enter this service’s token.";
  show(title, "Its operator set it as FETCHWELL_TOKEN. It is kept until you close this tab.", [], "question");
  byId("token-form").hidden = false;
  byId("token-form").onsubmit = (event) => {
    event.preventDefault();
    setToken(byId("token").value.trim());
    retry();
  };
  byId("token").focus();
  byId("token").select();
}

function show(title, detail, [label, action] = [], tone = "problem") {
  byId("notice").dataset.tone = tone;
  byId("notice").hidden = false;
  byId("notice-title").textContent = title;
  byId("notice-detail").textContent = detail;
  byId("token-form").hidden = true;
  fill(byId("suggestions"), []);
  byId("notice-action").textContent = label ?? "";
  offer("notice-action", action);
  byId("notice-action").focus();
}
