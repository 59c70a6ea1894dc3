import "./dialogs.js";
import "./menus.js";
import "./once.js";
import "./pickers.js";
import "./requests.js";
import "./rows.js";
import "./sign-out.js";
import "./times.js";
import "./typing.js";
import { on, wantsNewTab } from "./events.js";
import { toast } from "./toasts.js";

const CONTROLS = "a, button, input, select, textarea, label, summary, [contenteditable]";

on("click", "[data-copy], [data-copy-from]", async ({ dataset }) => {
  const text = dataset.copy ?? document.getElementById(dataset.copyFrom).textContent;
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    // Browsers offer the clipboard only to HTTPS and localhost.
    prompt("Copy this:", text);
  }
});

on("click", "tr:has(.row-link)", (row, event) => {
  if (event.target.closest(CONTROLS) || getSelection().toString()) return;
  const link = row.querySelector(".row-link");
  if (wantsNewTab(event)) open(link.href);
  else link.click();
});

on("change", "[data-submit-on-change]", (control) => control.form.requestSubmit());

on("keydown", "textarea", ({ form }, event) => {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey) || event.defaultPrevented) return;
  event.preventDefault();
  // Between opposite buttons, such as Approve and Reject, a key must not choose.
  const primary = form?.querySelector("button.primary:not([type=button])");
  if (primary?.name && form.elements[primary.name].length > 1) return;
  form?.requestSubmit(primary);
});

document.addEventListener("keydown", (event) => {
  const search = document.getElementById("search-box");
  if (event.key !== "/" || !search || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  search.focus();
  search.select();
});

on("click", "[aria-controls=sidebar]", (button) => {
  button.ariaExpanded = String(button.ariaExpanded !== "true");
});

function markTheme() {
  for (const button of document.querySelectorAll("[data-set-theme]")) {
    button.ariaPressed = String(button.dataset.setTheme === document.documentElement.dataset.theme);
  }
}

on("click", "[data-set-theme]", ({ dataset }) => {
  document.documentElement.dataset.theme = dataset.setTheme;
  localStorage.setItem("theme", dataset.setTheme);
  markTheme();
});

markTheme();

const tab = document.querySelector(".tabs > [aria-current]");
if (tab) tab.parentNode.scrollLeft = tab.getBoundingClientRect().right - innerWidth * 0.7;
