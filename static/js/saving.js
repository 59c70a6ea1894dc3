// Keeps the editor's form in step with its draft. The browser stores only what the server lacks.
import { drafts } from "./drafts.js";
import { on } from "./events.js";
import { csrfToken } from "./requests.js";
import { toast } from "./toasts.js";

const PLACE = ["window", "draft", "revision"];
const NOT_IN_A_DRAFT = /^(note$|merge-)|-headers/;
const POLL_MS = 4000;

const byId = (id) => document.getElementById(id);
const form = byId("editor");
const store = drafts(form.dataset.drafts);
const SHOWN = `shown:${form.dataset.drafts}`;
const agentExists = Boolean(byId("sides"));
const secrets = () => [...form.querySelectorAll("[type=password]")];
export const draftId = () => form.elements.draft?.value ?? "";
export const draftAddress = () => `${location.pathname.replace(/edit$/, "drafts")}/${draftId()}`;

function fields() {
  const left = ["csrfmiddlewaretoken", ...secrets().map((input) => input.name)];
  return [...new FormData(form)].filter(([name]) => !left.includes(name));
}

/** What the form says, in two parts: what a draft can hold, and the rest. */
function typing() {
  const isIdle = (name, value) => name === "merge-state" && !JSON.parse(value).bases.length;
  const said = fields().filter(([name, value]) => value && !PLACE.includes(name) && !isIdle(name, value));
  const part = (isRest) => JSON.stringify(said.filter(([name]) => NOT_IN_A_DRAFT.test(name) === isRest));
  return { config: part(false), rest: part(true) };
}

let known = typing(); // What a reload would bring back without the browser's copy.
let problem = "";
let keeping = false;
let queue = Promise.resolve();
let keepTimer, saveTimer, shownDraft;
let typedAt = 0;

const isSaved = () => typing().config === known.config;
const isAllKnown = () => isSaved() && typing().rest === known.rest;

export function setInAddress(name, value) {
  const address = new URL(location);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

function show() {
  const lacking = !isAllKnown();
  const stored = lacking && store.save(fields());
  if (!lacking) store.remove();
  let state = draftId() && "Draft saved";
  if (!isSaved()) state = agentExists ? problem || "Saving…" : stored ? "Draft kept in this browser" : "";
  if (byId("draft-state").textContent !== state) byId("draft-state").textContent = state;
  byId("draft-state").classList.toggle("text-danger", state === problem);
  byId("discard").hidden = !(lacking || draftId());
  byId("draft-unsaved").hidden = stored || !lacking || (agentExists && !isSaved() && !problem);
  if (draftId() && draftId() !== shownDraft) {
    shownDraft = draftId();
    setInAddress("draft", shownDraft);
    sessionStorage.setItem(SHOWN, shownDraft);
    Object.assign(byId("share"), { hidden: false }).dataset.copy = location.origin + draftAddress();
  }
}

export function keep() {
  for (const timer of [keepTimer, saveTimer]) clearTimeout(timer);
  if (!keeping) return;
  show();
  if (!isSaved()) saveTimer = setTimeout(save, 400);
}

const post = (address, body) => fetch(address, { method: "POST", body, headers: { "X-CSRFToken": csrfToken() } });

async function send() {
  if (!keeping || !agentExists || isSaved()) return;
  const { config } = typing();
  let answer;
  try {
    const response = await post(location.pathname, new URLSearchParams([...fields(), ["action", "save"]]));
    answer = await response.json();
  } catch {
    answer = { problem: "The server can’t be reached, or you are signed out." };
    saveTimer = setTimeout(save, POLL_MS);
  }
  if (!keeping) return;
  problem = answer.problem ? `Not saved. ${answer.problem}` : "";
  if (!problem) {
    known.config = config;
    for (const name of PLACE) form.elements[name].value = answer[name] ?? form.elements[name].value;
    if (answer.notice) byId("draft-notice").innerHTML = answer.notice;
    htmx.trigger(document.body, "draft-saved");
  }
  show();
}

/** One save at a time. Resolves to what keeps the last keystroke from the server, if anything. */
export const save = () => (queue = queue.then(send)).then(() => (isSaved() ? "" : problem));

/** Show what others have saved, at a moment when that can cost no typing. */
async function catchUp() {
  const isAtRest = () =>
    keeping && !document.hidden && Date.now() - typedAt > 1500 && isAllKnown() &&
    !byId("review").open && !form.querySelector(".htmx-request") && !secrets().some(({ value }) => value);
  if (!draftId() || !isAtRest()) return;
  const query = new URLSearchParams({ draft: draftId(), revision: form.elements.revision.value });
  const response = await fetch(`${location.pathname}?${query}`, { headers: { "HX-Request": "true" } });
  const html = await response.text();
  if (!html.trimStart().startsWith('<div id="workspace"') || !isAtRest()) return;
  replaceWorkspace(html);
  known = typing();
  toast(`${byId("workspace").dataset.changedBy} changed this draft.`);
  htmx.trigger(document.body, "draft-saved");
}

function replaceWorkspace(html) {
  const { id, value, selectionStart: caret } = document.activeElement;
  const open = [...form.querySelectorAll("#settings > details")].map((details) => details.open);
  const scrolled = ["id_system", "settings"].map((id) => [id, byId(id).scrollTop]);
  htmx.swap("#workspace", html, { swapStyle: "outerHTML", settleDelay: 0 });
  form.querySelectorAll("#settings > details").forEach((details, at) => (details.open = open[at]));
  const input = byId(id);
  if (input?.form === form && typeof caret === "number") {
    const isBeforeChange = input.value.startsWith(value.slice(0, caret));
    const at = isBeforeChange ? caret : caret + input.value.length - value.length;
    input.focus();
    input.setSelectionRange(at, at);
  }
  for (const [id, top] of scrolled) byId(id).scrollTop = top;
}

function forget() {
  keeping = false;
  form.inert = true;
  store.remove();
  sessionStorage.removeItem(SHOWN);
}

export async function restore() {
  const asked = new URLSearchParams(location.search).get("draft");
  const shown = sessionStorage.getItem(SHOWN);
  sessionStorage.removeItem(SHOWN);
  // A reload that began during the first save has the address from before the draft existed.
  if (shown && asked === "new" && performance.getEntriesByType("navigation")[0]?.type === "reload") {
    setInAddress("draft", shown);
    return location.reload();
  }
  // What a closed window left is not put over a draft that somebody's link asked for.
  const left = await store.find((fields, isOwn) =>
    fields.get("draft") ? !asked || fields.get("draft") === asked : isOwn || !asked);
  if (left) {
    const values = new FormData();
    for (const [name, value] of left.fields) values.append(name, value);
    values.set("action", "restore");
    const before = byId("workspace");
    before.inert = true;
    await htmx.ajax("POST", location.pathname, { target: before, values }).catch(() => {});
    before.inert = false;
    // If it didn't arrive, the typing stays where it is for the next visit.
    if (!before.isConnected) store.remove(left.key);
  }
  keeping = true;
  keep();
  form.dataset.ready = "";
  htmx.trigger(document.body, "editor-ready");
}

form.addEventListener("input", () => {
  typedAt = Date.now();
  for (const timer of [keepTimer, saveTimer]) clearTimeout(timer);
  keepTimer = setTimeout(keep, 200);
});

on("click", "#discard", async () => {
  await queue;
  forget();
  if (draftId()) await post(`${draftAddress()}/discard`);
  setInAddress("draft", agentExists && "new");
  location.reload();
});
document.addEventListener("published", forget);
document.addEventListener("signed-out", () => {
  forget();
  byId("desk").replaceChildren("You have signed out.");
});
addEventListener("pageshow", (event) => event.persisted && form.inert && location.reload());
document.addEventListener("visibilitychange", keep);
// A duplicated tab takes this window's typing for its own, so it is written again.
addEventListener("storage", (event) => event.key === store.key && keep());
addEventListener("beforeunload", (event) => {
  if (!keeping) return;
  keep();
  const isUnstored = !isAllKnown() && !localStorage.getItem(store.key);
  if (isUnstored || secrets().some((input) => input.value)) event.preventDefault();
});
setInterval(() => (queue = queue.then(catchUp).catch(() => {})), POLL_MS);
