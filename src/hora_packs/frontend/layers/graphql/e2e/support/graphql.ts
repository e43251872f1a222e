import { type BrowserContext, expect, type Page } from "@playwright/test";
import type { Arguments, Operation, Result } from "../../src/api/graphql";
import { documents, endpoint } from "../../src/api/operations";
import { byName, tokens } from "./api";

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

/** Calls an operation as the page's user, expects it to succeed, and gives its result. */
export async function call<Name extends Operation>(
  page: Page,
  name: Name,
  ...[variables]: Arguments<Name>
): Promise<Result<Name>> {
  const { result, error } = await post(page.context(), name, variables);
  expect(error, `${name} succeeds`).toBeUndefined();
  return result;
}

/** Calls an operation as the page's user, and gives its error code, or null if it succeeds. */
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

byName.send = post;
