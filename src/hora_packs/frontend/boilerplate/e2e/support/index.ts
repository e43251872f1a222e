import { randomBytes } from "node:crypto";
import { type BrowserContext, test as base, type Page } from "@playwright/test";
import { followToken, signInTo, type UserNumber } from "./api";

export type { Page } from "@playwright/test";
export { expect } from "@playwright/test";
export { credentials, tokenHeader } from "./api";

/** A name that no other test uses. All tests of a run share one database. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString("hex")}`;
}

/** The UTC date that many days from today, as YYYY-MM-DD. */
export function daysFromNow(days: number): string {
  return new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
}

interface Fixtures {
  /** Signs `page`, and API calls made for it, in as a seeded user. */
  signIn: (role: string, n?: UserNumber) => Promise<void>;
  /** Opens a page with cookies of its own: signed in as that user, or signed out with no role. */
  openAs: (role?: string, n?: UserNumber) => Promise<Page>;
  watchErrors: (context: BrowserContext) => void;
}

export const test = base.extend<Fixtures>({
  // Playwright applies this option to every context and API client that a test creates.
  extraHTTPHeaders: async ({ extraHTTPHeaders }, use, { titlePath }) => {
    await use({ ...extraHTTPHeaders, "X-Hora-Test": encodeURIComponent(titlePath.slice(1).join(" › ")) });
  },
  watchErrors: [
    async ({ context }, use) => {
      const errors: string[] = [];
      const watch = (watched: BrowserContext) => {
        followToken(watched);
        watched.on("weberror", (event) => errors.push(event.error().stack || event.error().message));
      };
      watch(context);
      await use(watch);
      if (errors.length) throw new Error(`Uncaught error in the page: ${errors.join("\n")}`);
    },
    { auto: true },
  ],
  signIn: async ({ context }, use) => {
    await use((role, n = 1) => signInTo(context, role, n));
  },
  openAs: async ({ browser, watchErrors }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async (role, n = 1) => {
      const context = await browser.newContext();
      contexts.push(context);
      watchErrors(context);
      if (role) await signInTo(context, role, n);
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});
