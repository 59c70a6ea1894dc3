import { on, wantsNewTab } from "./events.js";

const confirmation = document.getElementById("confirmation");
let confirmed = null;

on("click", "a[data-dialog]", (link, event) => {
  if (wantsNewTab(event)) return;
  event.preventDefault();
  htmx.ajax("GET", link.href, { target: "#dialog", swap: "innerHTML" });
});

on("htmx:afterSwap", "#dialog", (content) => {
  const modal = content.closest("dialog");
  if (!modal.open) modal.showModal();
  if (modal.contains(document.activeElement) && !document.activeElement.matches("[data-close]")) return;
  const field = ".panel-body :is(input:not([type=hidden], [type=radio]), :checked, select, textarea, .secret button)";
  (content.querySelector(field) ?? content.querySelector("[data-close], .button"))?.focus();
});

// Emptied, so that a secret shown once doesn't stay in the page.
on("close", "#modal", () => document.getElementById("dialog").replaceChildren(), { capture: true });

on("click", "[data-close]", (button) => {
  const modal = button.closest("dialog");
  if (modal) modal.close();
  else history.back();
});

/** Holds a click back until the question is answered, and then repeats it. */
export function askFirst(button, event, question = button.dataset.confirm) {
  if (button === confirmed) return;
  event.preventDefault();
  event.stopPropagation();
  const label = button.textContent.trim() || button.ariaLabel;
  const proceed = confirmation.querySelector("[value=yes]");
  confirmation.querySelector("h2").textContent = proceed.textContent = label;
  confirmation.querySelector("p").textContent = question;
  proceed.classList.toggle("danger", button.matches(".danger"));
  confirmation.returnValue = "";
  confirmation.onclose = () => {
    if (confirmation.returnValue !== "yes") return;
    confirmed = button;
    button.click();
    confirmed = null;
  };
  confirmation.showModal();
}

on("click", "[data-confirm]", askFirst, { capture: true });
