/** A refusal or failure of the API. `status` is 0 when no answer arrived, and 200 for a GraphQL refusal. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly code: string;
  /** For `invalid`: the problem with each field, by name. */
  readonly fields: Record<string, string>;

  constructor(status: number, body: unknown, options?: ErrorOptions) {
    const { code, message, fields } = Object(body);
    super(typeof message === "string" ? message : `The API answered ${status}.`, options);
    this.status = status;
    this.code = typeof code === "string" ? code : "internal";
    this.fields = Object(fields);
  }
}

export function hasCode(error: unknown, code: string): error is ApiError {
  return error instanceof ApiError && error.code === code;
}

const files = import.meta.glob<Record<string, string>>("../features/*/messages.json", {
  eager: true,
  import: "default",
});
const messagesOf = (feature: string) => files[`../features/${feature}/messages.json`];

// The generic texts come last, so that one feature's wording of `not_found` never shows in another.
const messages: Record<string, string> = Object.assign({}, ...Object.values(files), messagesOf("common"));

/** The text to show for any error. Name a feature's folder to prefer its wording of a shared code. */
export function messageFor(error: unknown, feature?: string): string {
  const code = error instanceof ApiError ? error.code : "internal";
  const own = feature ? messagesOf(feature) : undefined;
  return own?.[code] ?? messages[code] ?? messages.internal ?? code;
}
