import { expect, test } from "./support";

test("an unknown address shows a way back", async ({ page }) => {
  await page.goto("/no/such/page/here");
  await expect(page.getByRole("heading", { name: "Page not found" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Go to the start page" })).toHaveAttribute("href", "/");
});
