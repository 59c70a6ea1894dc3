// Keeps the timeline where the reader left it, with the chosen step in view.
import "./live.js";

const timeline = () => document.querySelector(".steps");
let scrolled = 0;

function showChosenStep() {
  const list = timeline();
  const step = list?.querySelector("[aria-current]");
  if (!step) return;
  const hidden = step.offsetTop < list.scrollTop || step.offsetTop + step.offsetHeight > list.scrollTop + list.clientHeight;
  if (hidden) list.scrollTop = step.offsetTop - list.clientHeight / 2;
}

document.addEventListener("htmx:beforeSwap", () => (scrolled = timeline()?.scrollTop ?? 0));

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (timeline()) timeline().scrollTop = scrolled;
  if (!detail.requestConfig.elt.matches("a")) return;
  showChosenStep();
  document.querySelector(".step > header")?.scrollIntoView({ block: "nearest" });
});

showChosenStep();
