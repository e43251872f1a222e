const locale = document.documentElement.lang || "en";

// A plain date is parsed as midnight UTC. Shown in local time, it would be a day early in the west.
const plainDate = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });
const localDate = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const dateTime = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

/** Formats a `date`, or the local day of a `date-time`. */
export const formatDate = (iso: string) => (iso.includes("T") ? localDate : plainDate).format(new Date(iso));
export const formatDateTime = (iso: string) => dateTime.format(new Date(iso));

const decimalComma = (0.5).toLocaleString(locale).includes(",");

/** Reads a number as it is typed in the page's language. What is in doubt, such as 12,5 in English, is NaN. */
export function parseNumber(typed: string): number {
  // East Asian keyboards type full-width digits and signs.
  let text = typed.trim().replace(/[！-～]/g, (wide) => wide.normalize("NFKC"));
  if (decimalComma) text = text.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  if (!/^-?(?=.*\d)(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(text)) return Number.NaN;
  const number = Number(text.replaceAll(",", ""));
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : Number.NaN;
}
