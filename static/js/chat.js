import { on } from "./events.js";

// Typing outlives a reload or an expired sign-in, until the server has it.
function keep({ dataset, value }) {
  if (value) sessionStorage.setItem(dataset.draft, value);
  else sessionStorage.removeItem(dataset.draft);
}

on("input", "[data-draft]", keep);
for (const field of document.querySelectorAll("[data-draft]")) {
  field.value ||= sessionStorage.getItem(field.dataset.draft) ?? "";
}

on("keydown", "#message", ({ form }, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
}, { capture: true });

let sent;
on("htmx:beforeSend", "form", ({ elements }) => (sent = elements.text?.value ?? sent));
on("sent", "form", ({ elements: { text } }) => {
  if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length);
  keep(text);
  document.getElementById("scroller")?.scrollTo(0, 0);
});

// News would rewrite a reply that is being written, and so undo a selection in it.
on("htmx:beforeRequest", "#seen, #poller", (_, event) => {
  const selection = getSelection();
  const writing = document.querySelector("[data-writing]");
  if (writing && !selection.isCollapsed && selection.containsNode(writing, true)) event.preventDefault();
});
