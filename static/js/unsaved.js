// Asks before a page is left with typing that isn't saved.
let unsaved = false;

document.addEventListener("input", ({ target }) => {
  unsaved ||= Boolean(target.closest("#resource-form"));
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  // A redirect that comes back afterwards is to the sign-in, and saved nothing.
  const redirect = detail.xhr.getResponseHeader("HX-Redirect");
  if (redirect && !redirect.includes("?next=")) unsaved = false;
});

addEventListener("beforeunload", (event) => {
  // A new secret takes the form's place, with no redirect to tell that it is saved.
  if (unsaved && !document.querySelector("#resource-form[data-saved]")) event.preventDefault();
});
