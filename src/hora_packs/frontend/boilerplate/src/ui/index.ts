// The base set. Import a component that is added later by its own path, so that this file never conflicts.
export * from "./Button";
export * from "./Dialog";
export * from "./Feedback";
export * from "./Form";
export * from "./Layout";
export * from "./States";
export * from "./Table";
export * from "./Toast";
