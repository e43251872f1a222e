import { useSyncExternalStore } from "react";

function everySecond(check: () => void) {
  const timer = setInterval(check, 1_000);
  return () => clearInterval(timer);
}

function today(timeZone?: string) {
  const format = new Intl.DateTimeFormat("en", {
    timeZone,
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
  });
  const { year, month, day } = Object.fromEntries(
    format.formatToParts(Date.now()).map((part) => [part.type, part.value]),
  );
  return `${year}-${month}-${day}`;
}

/** The date as YYYY-MM-DD, in that zone or the browser's. It stays right in a page left open overnight. */
export const useToday = (timeZone?: string) => useSyncExternalStore(everySecond, () => today(timeZone));
