import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { type BrowserContext, test as base, type Page } from "@playwright/test";

export type { Page } from "@playwright/test";
export { expect } from "@playwright/test";

type Credentials = Record<string, string>;
type Roles = { sign_in: string; roles: Record<string, Credentials[]> };

/** Each role has two seeded users. */
type UserNumber = 1 | 2;

function readRoles(): Roles {
  const path = process.env.HORA_ROLES;
  if (!path) throw new Error("HORA_ROLES is not set. Signing in needs the backend's roles manifest.");
  return JSON.parse(readFileSync(path, "utf8"));
}

/** The request body that signs a seeded user in, for tests of the sign-in form. */
export function credentials(
  role: string,
  n: UserNumber = 1,
): Credentials & { email: string; password: string } {
  const { roles } = readRoles();
  const user = roles[role]?.[n - 1];
  if (!user)
    throw new Error(`There is no user ${n} of role "${role}". Roles: ${Object.keys(roles).join(", ")}.`);
  return user as ReturnType<typeof credentials>;
}

/** A name that no other test uses. All tests of a run share one database. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString("hex")}`;
}

/** The UTC date that many days from today, as YYYY-MM-DD. */
export function daysFromNow(days: number): string {
  return new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
}

async function signInTo(context: BrowserContext, role: string, n: UserNumber) {
  const [method, path = ""] = readRoles().sign_in.split(" ");
  const answer = await context.request.fetch(path, { method, data: credentials(role, n), timeout: 30_000 });
  if (!answer.ok() && !process.env.HORA_STUB) {
    throw new Error(`Signing in as ${role} ${n} answered ${answer.status()}: ${await answer.text()}`);
  }
}

interface Fixtures {
  /** Signs `page` and `page.request` in as a seeded user, through the API. */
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
