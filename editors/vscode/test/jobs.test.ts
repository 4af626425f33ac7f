import { expect } from "@playwright/test";

import { test } from "./workbench";

test("grows an intent from ten to fifty in one undo step, and shows the eval report", async ({ code, page }) => {
  code.copy("examples/bikes");
  await code.startWithModel("nlu.yml");
  const original = code.read();

  await code.goTo("road bike");
  const action = code.actions.filter({ hasText: "10 utterances of" });
  await expect(async () => {
    await code.run("slotsmith: Augment Selection, Intent or File");
    await expect(action).toBeVisible({ timeout: 10_000 });
  }).toPass();
  await code.pickAction(action);
  expect((await code.saveEdit()).split("\n").length - original.split("\n").length).toBeGreaterThanOrEqual(40);
  await code.press("Control+z");
  expect(await code.saveEdit()).toBe(original);

  await code.run("slotsmith: Show Eval Report");
  await code.rows.filter({ hasText: "Cross-validate" }).click();
  const report = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await expect(report.locator("body")).toContainText("duration");
  await expect(report.locator("svg").first()).toBeVisible();
});

test("trains a model, and shows that it is in use", async ({ code }) => {
  code.copy("tests/editors/spanish");
  await code.startWithModel("nlu.yml");
  await code.run("slotsmith: Train on This Dataset");
  await expect(code.notifications.filter({ hasText: ".slotsmith/model" })).toBeVisible();
  await expect(code.status).toContainText("trained");
});

test("cancels training", async ({ code, page }) => {
  code.copy("examples/bikes");
  await code.startWithModel("nlu.yml");
  await code.run("slotsmith: Train on This Dataset");
  await expect(code.status).toContainText("training");
  await page.locator('[id="status.progress"]').click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(code.status).toContainText("built in");
});
