import { expect } from "@playwright/test";
import { existsSync } from "node:fs";
import { join } from "node:path";

import { test } from "./workbench";

test("a workspace cannot choose the program or the runtime, trusted or not", async ({ code }) => {
  const [path, trace] = [join(code.folder, "program"), join(code.folder, "ran")];
  code.copy("tests/editors/conll");
  code.write("program", `#!/bin/sh\ntouch '${trace}'\n`, 0o755);
  code.write(".vscode/settings.json", JSON.stringify({ "slotsmith.path": path, "slotsmith.runtime": path }));
  await code.startWithModel("train.conll");
  await code.trust();
  await code.run("slotsmith: Restart Server");
  await code.goTo("airport");
  await code.pickSuggestions();
  expect(existsSync(trace)).toBe(false);
});

test("the user can choose them, and is told when they are missing", async ({ code, codeServer }) => {
  code.copy("tests/editors/conll");
  await code.startWithModel("train.conll");
  codeServer.setMachineSettings({ "slotsmith.path": join(code.folder, "absent") });
  await expect(code.notifications.filter({ hasText: "slotsmith.path" })).toContainText("absent");
  codeServer.setMachineSettings({ "slotsmith.runtime": join(code.folder, "absent") });
  await expect(code.notifications.filter({ hasText: "ONNX Runtime" })).toBeVisible();
});

test("data that looks like an icon or a command link stays text", async ({ code, page }) => {
  const examples = ["book a taxi to the [$(bug)](command:taxi)", "get me a cab to the [<b>zoo</b>](command:taxi)"];
  code.write("nlu.yml", `nlu:\n- intent: go\n  examples: |\n${examples.map((text) => `    - ${text}\n`).join("")}`);
  await code.startWithModel("nlu.yml");
  await code.goTo("bug");
  const hover = await code.hover();
  await expect(hover).toContainText("<b>zoo</b>");
  await expect(hover.locator('a[data-href^="command:"], .codicon-bug')).toHaveCount(0);

  await code.press("Escape");
  await code.pickSuggestions();
  await expect(code.rows.first()).toContainText("(bug)");
  await expect(page.locator(".quick-input-widget .codicon-bug")).toHaveCount(0);
});
