// Generated from the contract. Do not edit.

export type paths = Record<string, never>;
export interface components {
  schemas: Schemas;
}
interface Schemas {
}
