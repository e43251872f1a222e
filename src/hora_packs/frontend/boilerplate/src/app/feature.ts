import type { QueryClient } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import type { RouteObject } from "react-router";

export interface NavItem {
  label: string;
  to: string;
  /** Lowest first. `/` leads to the first item that is visible. */
  order: number;
  icon?: LucideIcon;
  /** A hook that hides the item, for example from all but one role. */
  useVisible?: () => boolean;
}

/** The default export of `src/features/<name>/feature.tsx`. */
export interface Feature {
  /** Pages in the shell, behind every `Guard`. */
  routes?: RouteObject[];
  /** Pages in the shell that anyone may open. */
  publicRoutes?: RouteObject[];
  /** Pages on a centred card that anyone may open, such as sign-in. */
  bareRoutes?: RouteObject[];
  nav?: NavItem[];
  /** Wraps the `routes` of all features. */
  Guard?: ComponentType<{ children: ReactNode }>;
  /** Fills the shell's account slot, for one feature only. It also shows on public pages. */
  Account?: ComponentType;
  /** Runs whenever a call is refused as `unauthenticated`. */
  onUnauthenticated?: (queryClient: QueryClient) => void;
}
