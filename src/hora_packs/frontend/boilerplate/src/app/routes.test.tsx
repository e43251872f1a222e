import { render, screen } from "@testing-library/react";
import { createMemoryRouter, RouterProvider } from "react-router";
import { expect, test } from "vitest";
import type { Feature } from "./feature";
import { createRoutes } from "./routes";

const open = (path: string, ...features: Feature[]) =>
  render(<RouterProvider router={createMemoryRouter(createRoutes(features), { initialEntries: [path] })} />);

const pages: Feature = {
  routes: [{ path: "/private", element: <h1>Private page</h1> }],
  publicRoutes: [{ path: "/public", element: <h1>Public page</h1> }],
  nav: [
    { label: "Public", to: "/public", order: 30 },
    { label: "Private", to: "/private", order: 20 },
    { label: "Hidden", to: "/hidden", order: 10, useVisible: () => false },
  ],
};
const locked: Feature = { Guard: () => <h1>Locked</h1> };

test("the start page is the first visible item of the navigation", async () => {
  open("/", pages);
  expect(await screen.findByText("Private page")).toBeTruthy();
  expect(screen.queryByRole("link", { name: "Hidden" })).toBeNull();
});

test.each([
  ["/private", "Locked"],
  ["/public", "Public page"],
])("with a guard, %s shows %s", (path, heading) => {
  open(path, pages, locked);
  expect(screen.getByRole("heading").textContent).toBe(heading);
});
