import { expect } from "@playwright/test";

import cases from "../../../tests/editors/cases.json";
import { test } from "./workbench";

const count = (text: string, part: string): number => text.split(part).length - 1;

for (const { folder, file, unopened, hint, mistake, fix, mended } of cases) {
  test(`hovers, augments, undoes, fixes and renames in ${file}`, async ({ code, page }) => {
    code.copy(`tests/editors/${folder}`);
    await code.startWithModel(file);
    const original = code.read();

    await test.step("hints and lenses show", async () => {
      if (hint) {
        // Text that is injected into a line has a class of its own.
        await expect(code.editor.locator('.view-line [class*="dyn-rule"]', { hasText: hint }).first()).toBeAttached();
      }
      await expect(code.editor.locator(".codelens-decoration").first()).toContainText("Augment");
    });

    await test.step("hover", async () => {
      await code.goTo("airport");
      await expect(await code.hover()).toContainText("i need a cab at <time> to the <place>");
      await code.press("Escape");
    });

    await test.step("augment with one of the first suggestions and one of the next", async () => {
      await code.pickSuggestions();
      await expect(code.rows).toHaveCount(6);
      await code.rows.nth(1).click();
      await code.rows.filter({ hasText: "More suggestions" }).click();
      await expect(code.rows.nth(5)).toContainText("diversity");
      await code.rows.nth(5).click();
      await expect(page.locator(".quick-input-count")).toContainText("2 Selected");
      await code.press("Enter");
      expect(count(await code.saveEdit(), "airport")).toBe(3);
      expect(count(code.read(), "place")).toBe(count(original, "place") + 2);
    });

    await test.step("undo", async () => {
      await code.press("Control+z");
      expect(await code.saveEdit()).toBe(original);
    });

    await test.step("quick fix", async () => {
      const problems = page.locator('[id="status.problems"]');
      await expect(problems).toContainText("1");
      await code.goTo("harbour");
      const action = code.actions.filter({ hasText: fix });
      await code.pressUntil(["Control+Period"], action);
      await code.pickAction(action);
      expect(await code.saveEdit()).toBe(original.replace(mistake, mended));
      await expect(problems).not.toContainText("1");
    });

    await test.step("rename", async () => {
      const expected = [file, unopened].map((name) => code.read(name).replaceAll("place", "destination"));
      await code.goTo("place");
      const input = page.locator(".rename-box input");
      await code.pressUntil(["F2"], input);
      await expect(input).toHaveValue("place");
      await input.fill("destination");
      await code.press("Enter");
      // VS Code itself saves a rename that spans files.
      await expect.poll(() => [code.read(), code.read(unopened)]).toEqual(expected);
    });
  });
}
