// The form. It has no section or offset, so submitting it always starts from the whole page.

import { byId } from "./dom.js";
import { OPTIONS, modeOf } from "./requests.js";

const WORDS = {
  query: ["Ask the page", "Passages that answer it, word for word"],
  find: ["Text to find", "Every place where it occurs"],
  prompt: ["Ask the model", "The operator’s model answers from the page"],
  site: ["Ask the site", "Or leave it empty to list the pages"],
};

const form = byId("form");
const fields = form.elements;

export function watchForm(submit) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const mode = fields.mode.value;
    const needed = ["url", ...(mode in WORDS && mode !== "site" ? ["words"] : [])];
    const empty = needed.find((name) => !fields[name].value.trim());
    if (empty) pointAt(empty);
    else submit(formRequest());
  });
  form.addEventListener("input", ({ target }) => {
    target.ariaInvalid = null;
    showState();
  });
  // Arrow keys also choose a mode, and there the focus has to stay.
  form.addEventListener("click", ({ target, pointerType }) => {
    if (target.name === "mode" && pointerType) requestAnimationFrame(() => fields.words.focus());
  });
  byId("options-toggle").onclick = () => showOptions(byId("options").hidden);
}

export function fillForm(request) {
  const mode = modeOf(request);
  fields.url.value = request.url ?? "";
  fields.mode.value = mode;
  if (mode in WORDS) fields.words.value = request[mode];
  fields.version.value = request.version ?? "";
  for (const name of OPTIONS) {
    if (fields[name].type === "checkbox") fields[name].checked = String(request[name]) === "true";
    else fields[name].value = request[name] ?? "";
  }
  for (const field of fields) field.ariaInvalid = null;
  showState();
}

/** The field that holds a request's argument, if the form has one. */
export const fieldFor = (name) => (name in WORDS ? "words" : ["url", "version", ...OPTIONS].includes(name) ? name : null);
export const labelOf = (name) => fields[name].labels[0].firstChild.textContent.trim();

/** Marks a field as the one to correct, and opens the options if it is among them. */
export function pointAt(name) {
  if (OPTIONS.includes(name)) showOptions(true);
  fields[name].ariaInvalid = "true";
  fields[name].focus();
}

function formRequest() {
  const mode = fields.mode.value;
  const request = { url: fields.url.value.trim() };
  if (mode !== "page") request[mode] = mode in WORDS ? fields.words.value : true;
  if (mode === "site" && fields.version.value.trim()) request.version = fields.version.value.trim();
  return { ...request, ...chosenOptions() };
}

function chosenOptions() {
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value.replaceAll(",", "").trim());
  return Object.fromEntries(OPTIONS.map((name) => [name, valueOf(fields[name])]).filter(([, value]) => value));
}

function showState() {
  const mode = (form.dataset.mode = fields.mode.value);
  byId("words-field").hidden = !(mode in WORDS);
  byId("version-field").hidden = mode !== "site";
  if (mode in WORDS) [byId("words-label").textContent, fields.words.placeholder] = WORDS[mode];
  const count = Object.keys(chosenOptions()).length;
  byId("options-toggle").textContent = count ? `Options (${count})` : "Options";
}

function showOptions(shown) {
  byId("options").hidden = !shown;
  byId("options-toggle").ariaExpanded = shown;
}
