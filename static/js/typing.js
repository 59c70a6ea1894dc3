// Keeps what was typed into a form through a reload, an expired sign-in and a dismissed dialog.
import { on } from "./events.js";
import { choose } from "./pickers.js";
import { toast } from "./toasts.js";

// Secrets are never stored. The editor and the chat have drafts of their own.
const LEFT_OUT = "[type=password], [type=file], [hx-preserve], [data-draft], button, [name=csrfmiddlewaretoken], [name=once]";
const user = document.querySelector("[data-sign-out]")?.dataset.signOut;
const key = `typing:${user}:${location.pathname}`;
const typedIn = new Set();
let signingIn = false;

const addressOf = (form) => form.getAttribute("hx-post") ?? form.getAttribute("action") ?? location.pathname;
const fieldsOf = (form) => [...form.elements].filter((each) => each.name && !each.matches(LEFT_OUT));
const isTicked = (field) => ["checkbox", "radio"].includes(field.type);

// Hidden fields go along, since they say which version the typing started from.
const typingIn = (element) => Object.fromEntries(
  [...element.querySelectorAll("form[method=post]")]
    .filter((form) => typedIn.has(addressOf(form)))
    .map((form) => [addressOf(form), fieldsOf(form).map(({ name, value, checked, selectedOptions }) => ({ name, value, checked, text: selectedOptions?.[0]?.text }))]),
);

const left = JSON.parse(sessionStorage.getItem(key));
const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
const waiting = left && (left.signingIn || reloaded) ? left.forms : {};
sessionStorage.removeItem(key);

document.addEventListener("input", ({ target: { form } }) => {
  if (user && form && !form.dataset.drafts) typedIn.add(addressOf(form));
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  const redirect = xhr.getResponseHeader("HX-Redirect");
  if (redirect?.includes("?next=")) signingIn = true;
  else if (redirect) typedIn.clear();
});

document.addEventListener("signed-out", () => typedIn.clear());

addEventListener("pagehide", () => {
  if (typedIn.size) sessionStorage.setItem(key, JSON.stringify({ signingIn, forms: typingIn(document) }));
});

// Cancel means it; Escape may be a slip. The window hears of it before the dialog is emptied.
on("click", "#dialog footer [data-close]", ({ form }) => form && typedIn.delete(addressOf(form)));
addEventListener("close", ({ target }) => Object.assign(waiting, typingIn(target)), { capture: true });

/** A RowsField gets back the rows that were added, and loses those that were removed. */
function putRowsBack(form, kept) {
  for (const template of form.querySelectorAll(".entries > template")) {
    const name = template.content.querySelector("[value=__key__]")?.name;
    if (!name) continue;
    const keys = new Set(kept.filter((each) => each.name === name).map(({ value }) => value));
    for (const row of fieldsOf(form).filter((each) => each.name === name)) {
      if (!keys.delete(row.value)) row.closest(".entry, [data-entry]").remove();
    }
    for (const added of keys) {
      template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__key__", added));
    }
  }
}

/** Returns the fields that it changed. */
function putValuesBack(form, kept) {
  return fieldsOf(form).filter((field) => {
    const at = kept.findIndex(({ name, value }) => name === field.name && (!isTicked(field) || value === field.value));
    if (at < 0) return false;
    const property = isTicked(field) ? "checked" : "value";
    const before = field[property];
    const [typed] = kept.splice(at, 1);
    if (field.dataset.search) choose(field, typed.value, typed.text);
    else field[property] = typed[property];
    return field[property] !== before && field.type !== "hidden";
  });
}

/** Also whenever htmx brings a form, since a dialog isn't open on return. */
function putBack() {
  for (const form of document.querySelectorAll("form[method=post]")) {
    const kept = waiting[addressOf(form)];
    if (!kept) continue;
    delete waiting[addressOf(form)];
    putRowsBack(form, kept);
    const changed = putValuesBack(form, kept);
    for (const field of changed) field.closest("details")?.setAttribute("open", "");
    for (const type of ["input", "change"]) {
      for (const field of changed) field.dispatchEvent(new Event(type, { bubbles: true }));
    }
    if (changed.length) toast("What you typed is back. It isn't saved yet.");
  }
}

document.addEventListener("htmx:afterSettle", putBack);
addEventListener("load", putBack);
