// Generated from the contract. Do not edit.

import type { components } from "./schema";

type Schemas = components["schemas"];

export const endpoint = "/api/graphql";

export interface Operations {
}

export const documents: Record<string, string> = {
};
