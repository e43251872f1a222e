import { existsSync, readFileSync } from "node:fs";
import { type BrowserContext, expect, type Page } from "@playwright/test";
import type { Arguments, Operation, Result } from "../../src/api/graphql";
import { documents, endpoint } from "../../src/api/operations";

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
const tokens = new WeakMap<BrowserContext, Record<string, string>>();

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

async function post(context: BrowserContext, name: string, variables: unknown = {}) {
  const data = { query: documents[name], variables };
  const answer = await context.request.post(endpoint, {
    data,
    headers: tokens.get(context),
    timeout: 30_000,
  });
  const body = await answer.json().catch(() => undefined);
  const result = body?.data?.[name];
  const error = body?.errors?.[0] ?? (result === undefined ? { status: answer.status() } : undefined);
  return { result, error };
}

/** GraphQL: calls an operation as the page's user, expects it to succeed, and gives its result. */
export async function call<Name extends Operation>(
  page: Page,
  name: Name,
  ...[variables]: Arguments<Name>
): Promise<Result<Name>> {
  const { result, error } = await post(page.context(), name, variables);
  expect(error, `${name} succeeds`).toBeUndefined();
  return result;
}

/** GraphQL: calls an operation as the page's user, and gives its error code, or null if it succeeds. */
export async function refusalOf<Name extends Operation>(
  page: Page,
  name: Name,
  ...[variables]: Arguments<Name>
): Promise<string | null> {
  const { error } = await post(page.context(), name, variables);
  if (error && !error.extensions?.code)
    throw new Error(`${name} failed with no code: ${JSON.stringify(error)}`);
  return error?.extensions.code ?? null;
}

async function sendSignIn(context: BrowserContext, data: unknown) {
  const [method = "", path] = readRoles().sign_in.split(" ");
  if (!path) return post(context, method, data);
  const answer = await context.request.fetch(path, { method, data, timeout: 30_000 });
  const result = await answer.json().catch(() => undefined);
  return { result, error: answer.ok() ? undefined : { status: answer.status(), body: await answer.text() } };
}

export async function signInTo(context: BrowserContext, role: string, n: UserNumber) {
  tokens.delete(context);
  const { result, error } = await sendSignIn(context, seededUser(role, n));
  if (error && !process.env.HORA_STUB) {
    throw new Error(`Signing in as ${role} ${n} answered ${JSON.stringify(error)}`);
  }
  const rule = tokenRule();
  if (rule && !error) tokens.set(context, { [rule.header]: rule.prefix + result[rule.field] });
}
