// A new automation starts out in the time zone of whoever writes it.
const field = document.querySelector("#schedule[data-new] [name=time_zone]");
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

if (field && [...field.list.options].some(({ value }) => value === timeZone)) field.value = timeZone;
