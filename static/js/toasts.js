import { on } from "./events.js";

const LINGER_MS = 5000;
const region = document.getElementById("toasts");

/** Errors stay until they are dismissed; the rest leave by themselves. */
export function toast(text, tone = "success") {
  // Everything outside an open modal is inert, so the toasts move into it.
  (document.querySelector("dialog[open]") ?? document.body).append(region);
  [...region.children].find((shown) => shown.querySelector("p").textContent === text)?.remove();
  const element = document.getElementById("toast").content.firstElementChild.cloneNode(true);
  element.classList.add(tone);
  element.querySelector("p").textContent = text;
  region.append(element);
  expire(element);
  return element;
}

function expire(element) {
  if (!element.matches(".error, .danger, .warning")) setTimeout(() => element.remove(), LINGER_MS);
}

[...region.children].forEach(expire);
on("click", ".toast button", (button) => button.closest(".toast").remove());
on("close", "dialog", () => document.body.append(region), { capture: true });
document.addEventListener("toasts", ({ detail }) => {
  for (const { text, tone } of detail.messages) toast(text, tone);
});
