// Keeps what was typed into a page's forms while an expired sign-in takes the window away.
import { toast } from "./toasts.js";

// Secrets are never stored. The editor has drafts of its own.
const LEFT_OUT = "[type=password], [type=file], [hx-preserve], [name=csrfmiddlewaretoken], button";
const user = document.querySelector("[data-sign-out]")?.dataset.signOut;
const key = `interrupted:${user}:${location.pathname}`;
const typedIn = new Set();

const addressOf = (form) => form.getAttribute("hx-post");
const fieldsOf = (form) => [...form.elements].filter((each) => each.name && !each.matches(LEFT_OUT));
const isTicked = (field) => ["checkbox", "radio"].includes(field.type);

document.addEventListener("input", ({ target: { form } }) => {
  if (form && addressOf(form) && !form.dataset.drafts) typedIn.add(form);
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  const redirect = detail.xhr.getResponseHeader("HX-Redirect");
  if (redirect) sessionStorage.removeItem(key);
  if (!redirect?.includes("?next=")) return;
  // Hidden fields go along, since they say which version the typing started from.
  const kept = [...typedIn].filter((form) => form.isConnected).map((form) => [
    addressOf(form),
    fieldsOf(form).map(({ name, value, checked }) => ({ name, value, checked })),
  ]);
  if (kept.length) sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(kept)));
});

const waiting = JSON.parse(sessionStorage.getItem(key)) ?? {};
sessionStorage.removeItem(key);

/** Also whenever htmx brings a form, since a dialog isn't open on return. */
function putBack() {
  for (const form of document.forms) {
    const kept = waiting[addressOf(form)];
    if (!kept) continue;
    delete waiting[addressOf(form)];
    for (const field of fieldsOf(form)) {
      const fits = ({ name, value }) => name === field.name && (!isTicked(field) || value === field.value);
      if (!kept.some(fits)) continue;
      const [{ value, checked }] = kept.splice(kept.findIndex(fits), 1);
      Object.assign(field, isTicked(field) ? { checked } : { value });
    }
    fieldsOf(form)[0]?.dispatchEvent(new Event("input", { bubbles: true }));
    toast("What you typed before signing in is back. It isn't saved yet.");
  }
}

document.addEventListener("htmx:afterSettle", putBack);
addEventListener("load", putBack);
