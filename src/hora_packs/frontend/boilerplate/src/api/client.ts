import type { components } from "./schema";

/** The contract's named types, such as `Schemas["Loan"]`. */
export type Schemas = components["schemas"];
