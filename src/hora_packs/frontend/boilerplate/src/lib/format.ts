const locale = document.documentElement.lang || "en";

// A plain date is parsed as midnight UTC. Shown in local time, it would be a day early in the west.
const plainDate = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });
const localDate = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const dateTime = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

/** Formats a `date`, or the local day of a `date-time`. */
export const formatDate = (iso: string) => (iso.includes("T") ? localDate : plainDate).format(new Date(iso));
export const formatDateTime = (iso: string) => dateTime.format(new Date(iso));
