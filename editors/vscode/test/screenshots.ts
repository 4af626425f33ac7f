/** Takes the README's screenshots. Start it with `tests/run screenshots`. */

import { expect } from "@playwright/test";
import { join } from "node:path";

import { REPOSITORY, test, type Workbench } from "./workbench";

test.use({ viewport: { width: 960, height: 480 }, colorScheme: "light" });

async function show(code: Workbench, example: string, file: string, text: string): Promise<void> {
  code.copy(`examples/${example}`);
  code.write(".vscode/settings.json", JSON.stringify({ "workbench.activityBar.location": "hidden" }));
  await code.startWithModel(file);
  await code.trust();
  await code.run("View: Toggle Primary Side Bar Visibility");
  await expect(code.editor.locator(".codelens-decoration").first()).toBeVisible();
  await code.goTo(text);
}

async function save(code: Workbench, name: string): Promise<void> {
  await code.page.mouse.move(0, 0);
  await code.page.screenshot({ path: join(REPOSITORY, "docs/images", `${name}.png`), animations: "disabled" });
}

test("action", async ({ code }) => {
  await show(code, "bikes", "nlu.yml", "cargo bike");
  await code.pickSuggestions();
  await code.rows.nth(0).click();
  await code.rows.nth(2).click();
  await save(code, "action");
});

test("hover", async ({ code }) => {
  await show(code, "ferries", "train.conll", "oban");
  await code.hover();
  await save(code, "hover");
});

test("diagnostic", async ({ code }) => {
  await show(code, "mistakes", "plants.conll", "i\tO\nwant");
  await code.pressUntil(["F8"], code.page.locator(".marker-widget"));
  await save(code, "diagnostic");
});
