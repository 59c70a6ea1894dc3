// A polling element bears the stamp of what it shows, so the server can answer "no change".
// It holds still while someone selects text or rows in it, has a menu open, or is in a dialog.
import { on } from "./events.js";

function isInUse(region) {
  const selection = getSelection();
  const { activeElement } = document;
  return (
    (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    region.querySelector(".tick :checked") ||
    // htmx gives the focus back only to an element with an id.
    (region.contains(activeElement) && activeElement.matches(":focus-visible:not([id])")) ||
    document.querySelector("dialog[open], .menu[open]")
  );
}

on("htmx:configRequest", "[data-stamp]", (region, event) => {
  if (event.target !== region) return;
  if (document.hidden || isInUse(region)) event.preventDefault();
  else event.detail.headers["X-Stamp"] = region.dataset.stamp;
});
