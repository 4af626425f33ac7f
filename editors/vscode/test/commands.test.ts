import { expect } from "@playwright/test";

import { test } from "./workbench";

test("augments from a lens and the context menu, follows settings, and restarts", async ({ code, page }) => {
  code.copy("tests/editors/yaml");
  await code.startWithModel("nlu.yml");
  const original = code.read();
  const lenses = code.editor.locator(".codelens-decoration a");

  await expect(async () => {
    await lenses.first().click();
    await expect(code.rows.first()).toContainText("diversity", { timeout: 20_000 });
  }).toPass();
  await code.press("Enter");
  expect((await code.saveEdit()).split("\n").length).toBe(original.split("\n").length + 1);

  await code.goTo("station");
  const item = page.getByRole("menuitem", { name: "Augment This Utterance" });
  await code.pressUntil(["Shift+F10"], item);
  await expect(async () => {
    // A menu ignores clicks for a moment after it opens.
    await item.click();
    await expect(item).toBeHidden({ timeout: 1_000 });
  }).toPass();
  await expect(page.locator(".quick-input-title")).toContainText("i need a cab");

  await code.run("slotsmith: Show Dataset Statistics");
  await expect(code.editor).toContainText("book_taxi");
  await code.run("View: Close Editor");

  code.write(".vscode/settings.json", '{ "slotsmith.codeLens": false }');
  await expect(lenses).toHaveCount(0);
  await code.run("slotsmith: Restart Server");
  code.write(".vscode/settings.json", "{}");
  await expect(lenses.first()).toBeVisible();
  await expect(code.status).toContainText("built in");
  await expect(code.notifications).toHaveCount(0);
});

test("leaves other files to other extensions", async ({ code, page }) => {
  code.copy("tests/editors/json");
  code.write("other.json", '{ "name": "taxi", "name": "cab" }');
  await code.startWithModel("more.json");
  await code.open("other.json");
  await expect(code.status).toBeHidden();
  await code.run("View: Focus Problems");
  await expect(page.locator(".markers-panel")).toContainText("Duplicate object key");
});
