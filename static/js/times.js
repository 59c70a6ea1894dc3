// The server writes times in UTC; here they become local, and relative when recent.
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const relative = new Intl.RelativeTimeFormat("en");
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });

function describe(date) {
  const offset = date - Date.now();
  const distance = Math.abs(offset);
  if (distance < MINUTE) return offset > 5000 ? "in under a minute" : "just now";
  if (distance < HOUR) return relative.format(Math.trunc(offset / MINUTE), "minute");
  if (distance < DAY) return relative.format(Math.trunc(offset / HOUR), "hour");
  if (distance < 7 * DAY) return relative.format(Math.round(offset / DAY), "day");
  return day.format(date);
}

function localise() {
  for (const element of document.querySelectorAll("time[data-local]")) {
    const date = new Date(element.dateTime);
    const text = element.dataset.local === "exact" ? exact.format(date) : describe(date);
    if (element.textContent === text) continue;
    element.textContent = text;
    element.title = full.format(date);
  }
}

localise();
setInterval(localise, MINUTE);
document.addEventListener("htmx:afterSwap", localise);
