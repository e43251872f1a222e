import type { ReactNode } from "react";
import { Navigate, Outlet, type RouteObject, ScrollRestoration } from "react-router";
import type { Feature, NavItem } from "./feature";
import { BareLayout, Shell } from "./layouts";
import { CrashPage, NotFoundPage, WelcomePage } from "./pages";

const always = () => true;

function FirstVisible({ item, otherwise }: { item: NavItem; otherwise: ReactNode }) {
  const useVisible = item.useVisible ?? always;
  return useVisible() ? <Navigate to={item.to} replace /> : otherwise;
}

export function createRoutes(features: Feature[]): RouteObject[] {
  const nav = features.flatMap((feature) => feature.nav ?? []).sort((a, b) => a.order - b.order);
  const Account = features.find((feature) => feature.Account)?.Account;
  const shell = <Shell nav={nav} account={Account && <Account />} />;
  let guardedShell = shell;
  for (const { Guard } of features) {
    if (Guard) guardedShell = <Guard>{guardedShell}</Guard>;
  }

  const start: RouteObject = {
    index: true,
    element: nav.reduceRight(
      (otherwise, item) => <FirstVisible key={item.to} item={item} otherwise={otherwise} />,
      <WelcomePage />,
    ),
  };
  // An item that everyone sees may lead to a public page. Any other choice must wait for the guard.
  const startIsPublic = nav[0] !== undefined && !nav[0].useVisible;
  const all = (kind: "routes" | "publicRoutes" | "bareRoutes") =>
    features.flatMap((feature) => feature[kind] ?? []);

  return [
    {
      element: (
        <>
          <Outlet />
          <ScrollRestoration />
        </>
      ),
      errorElement: <CrashPage />,
      children: [
        { element: <BareLayout />, children: all("bareRoutes") },
        { element: shell, children: [...all("publicRoutes"), { path: "*", element: <NotFoundPage /> }] },
        { element: guardedShell, children: startIsPublic ? all("routes") : [...all("routes"), start] },
        ...(startIsPublic ? [start] : []),
      ],
    },
  ];
}
