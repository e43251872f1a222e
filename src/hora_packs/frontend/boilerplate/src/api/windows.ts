// A browser's windows share their cookies, so a session that begins or ends in one does so in all.
// Storage holds a mark that changes with the session, and says nothing of whose it is.
const MARK = "session-mark";

function stored(): string | null {
  try {
    return localStorage.getItem(MARK);
  } catch {
    return null;
  }
}

let known = stored();
let leave = () => {};

/** Tells the other windows. Call it as soon as signing in or out has succeeded; `setToken` does. */
export function announceSession(signedIn: boolean) {
  // Every sign-out has the same mark, so windows that each find the session over do not reload in turns.
  const mark = signedIn ? `${Date.now()}-${Math.random()}` : "none";
  try {
    localStorage.setItem(MARK, mark);
    known = mark;
  } catch {
    // Without storage, the other windows cannot be told.
  }
}

function leaveIfOutdated(): boolean {
  const outdated = (stored() ?? known) !== known;
  if (outdated) leave();
  return outdated;
}

/** Calls `listener` when another window has signed in or out, and returns a function that stops it. */
export function onSessionElsewhere(listener: () => void) {
  leave = listener;
  // A page that Back brings out of the browser's cache has missed its events.
  const events = ["storage", "pageshow"];
  for (const event of events) window.addEventListener(event, leaveIfOutdated);
  return () => {
    leave = () => {};
    for (const event of events) window.removeEventListener(event, leaveIfOutdated);
  };
}

/** Call it just before sending, since the event may come too late to stop a request. */
export function requireOwnSession() {
  if (leaveIfOutdated()) throw new Error("Another window has signed in or out.");
}
