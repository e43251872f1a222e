import { existsSync, readFileSync } from "node:fs";
import type { BrowserContext, Page } from "@playwright/test";

interface Roles {
  /** A method and a path, or the name of a GraphQL operation. */
  sign_in: string;
  roles: Record<string, Record<string, unknown>[]>;
  token?: { field: string; header?: string; prefix?: string };
}

/** Each role has two seeded users. */
export type UserNumber = 1 | 2;

const rolesPath = process.env.HORA_ROLES;

function readRoles(): Roles {
  if (!rolesPath) throw new Error("HORA_ROLES is not set. Signing in needs the backend's roles manifest.");
  return JSON.parse(readFileSync(rolesPath, "utf8"));
}

function seededUser(role: string, n: UserNumber) {
  const { roles } = readRoles();
  const user = roles[role]?.[n - 1];
  if (user) return user;
  throw new Error(`There is no user ${n} of role "${role}". Roles: ${Object.keys(roles).join(", ")}.`);
}

/** What a seeded user types into the sign-in form, without any `input` object round it. */
export function credentials(role: string, n: UserNumber = 1) {
  const parts = Object.entries(seededUser(role, n)).map(([name, value]) =>
    typeof value === "object" ? value : { [name]: value },
  );
  return Object.assign({}, ...parts) as Record<string, string> & { email: string; password: string };
}

function tokenRule() {
  const token = rolesPath && existsSync(rolesPath) ? readRoles().token : undefined;
  return token && { header: "Authorization", prefix: "Bearer ", ...token };
}

// The browser is never given these: the app has to get its own token, from the refresh cookie.
export const tokens = new WeakMap<BrowserContext, Record<string, string>>();

/** Keeps the last access token that the app sent, so that a test's calls follow a sign-in through the form. */
export function followToken(context: BrowserContext) {
  const header = tokenRule()?.header;
  if (!header) return;
  context.on("request", (request) => {
    const value = request.headers()[header.toLowerCase()];
    if (value) tokens.set(context, { [header]: value });
  });
}

/** REST with an access token: the `headers` for `page.request`. */
export const tokenHeader = (page: Page) => tokens.get(page.context()) ?? {};

/** Filled in where the API's operations have names instead of paths. */
export const byName: { send?: typeof sendByPath } = {};

async function sendByPath(context: BrowserContext, operation: string, data: unknown) {
  const [method, path = ""] = operation.split(" ");
  const answer = await context.request.fetch(path, { method, data, timeout: 30_000 });
  const result = await answer.json().catch(() => undefined);
  return { result, error: answer.ok() ? undefined : { status: answer.status(), body: await answer.text() } };
}

export async function signInTo(context: BrowserContext, role: string, n: UserNumber) {
  tokens.delete(context);
  const operation = readRoles().sign_in;
  const send = (!operation.includes(" ") && byName.send) || sendByPath;
  const { result, error } = await send(context, operation, seededUser(role, n));
  if (error && !process.env.HORA_STUB) {
    throw new Error(`Signing in as ${role} ${n} answered ${JSON.stringify(error)}`);
  }
  const rule = tokenRule();
  if (rule && !error) tokens.set(context, { [rule.header]: rule.prefix + result[rule.field] });
}
