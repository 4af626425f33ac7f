/** A VS Code window on a scratch folder, driven by keys and clicks. */

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

import { startCodeServer, type CodeServer } from "./code-server";

export const REPOSITORY = resolve(__dirname, "../../..");

/** How long an action that VS Code may drop gets before it is tried again. */
const ATTEMPT = { timeout: 5_000 };

export class Workbench {
  readonly editor: Locator;
  readonly status: Locator;
  readonly rows: Locator;
  readonly actions: Locator;
  readonly notifications: Locator;
  private file = "";

  constructor(
    readonly page: Page,
    readonly folder: string,
    private readonly url: string,
  ) {
    this.editor = page.locator(".editor-group-container.active .monaco-editor").first();
    this.status = page.locator('.statusbar-item[id^="slotsmith"]');
    this.rows = page.locator(".quick-input-list .monaco-list-row");
    this.actions = page.locator(".action-widget .monaco-list-row");
    this.notifications = page.locator(".notification-toast");
  }

  copy(folder: string): void {
    cpSync(join(REPOSITORY, folder), this.folder, { recursive: true });
  }

  write(file: string, text: string, mode?: number): void {
    mkdirSync(dirname(join(this.folder, file)), { recursive: true });
    writeFileSync(join(this.folder, file), text, { mode });
  }

  read(file = this.file): string {
    return readFileSync(join(this.folder, file), "utf8");
  }

  /** Waits for an edit, saves it, and gives the file once VS Code knows that it is saved. */
  async saveEdit(): Promise<string> {
    const unsaved = this.page.locator(".tab.active.dirty");
    await expect(unsaved).toBeVisible();
    await this.press("Control+s");
    await expect(unsaved).toBeHidden();
    return this.read();
  }

  async startWithModel(file: string): Promise<void> {
    await this.page.goto(`${this.url}?${new URLSearchParams({ folder: this.folder })}`);
    await expect(this.page.getByRole("treeitem", { name: file })).toBeVisible();
    await this.open(file);
    await expect(this.status).toContainText("built in");
  }

  async trust(): Promise<void> {
    const restricted = this.page.locator('[id^="status.workspaceTrust"]');
    await restricted.click();
    await this.page.getByRole("button", { name: "Trust", exact: true }).click();
    await expect(restricted).toBeHidden();
    const dialog = this.page.locator(".monaco-modal-editor-block");
    await dialog.getByRole("button", { name: /^Close/ }).click();
    await expect(dialog).toBeHidden();
  }

  async open(file: string): Promise<void> {
    this.file = file;
    await this.choose(join(this.folder, file), file);
    await expect(this.editor).toHaveAttribute("data-uri", new RegExp(`${file}$`));
  }

  /** Puts the cursor inside the first occurrence of a text. */
  async goTo(text: string): Promise<void> {
    expect(this.read()).toContain(text);
    const lines = this.read()
      .slice(0, this.read().indexOf(text) + 1)
      .split("\n");
    await this.choose(`:${lines.length}:${(lines.at(-1) ?? "").length + 1}`, `line ${lines.length}`);
    await expect(this.page.locator('[id="status.editor.selection"]')).toContainText(`Ln ${lines.length},`);
  }

  async run(command: string): Promise<void> {
    await this.choose(`>${command}`, command);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** VS Code closes hovers and menus when diagnostics or hints arrive, so the keys are pressed until one stays. */
  async pressUntil(keys: string[], shown: Locator): Promise<void> {
    await expect(async () => {
      await this.press("Escape", ...keys);
      await expect(shown.first()).toBeVisible(ATTEMPT);
    }).toPass();
  }

  async hover(): Promise<Locator> {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: "Template" });
    await this.pressUntil(["Control+k", "Control+i"], hover);
    return hover;
  }

  async pickSuggestions(): Promise<void> {
    await this.press("Control+k", "a");
    await expect(this.rows.first()).toContainText("diversity");
  }

  /** Picks from the open menu of code actions, which ignores the mouse until it has moved. */
  async pickAction(action: Locator): Promise<void> {
    await action.first().hover({ force: true });
    await action.first().click({ force: true });
  }

  private async choose(query: string, label: string): Promise<void> {
    const row = this.rows.filter({ hasText: label }).first();
    await expect(async () => {
      await this.press("Escape", "Control+p");
      await this.page.locator(".quick-input-box input").fill(query, ATTEMPT);
      await row.click(ATTEMPT);
    }).toPass();
  }
}

export const test = base.extend<{ code: Workbench }, { scratch: string; codeServer: CodeServer }>({
  scratch: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), "slotsmith-"));
      await use(folder);
      rmSync(folder, { recursive: true, maxRetries: 5 });
    },
    { scope: "worker" },
  ],
  codeServer: [
    async ({ scratch }, use) => {
      const server = await startCodeServer(join(scratch, "profile"), process.env.VSIX ?? "");
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],
  code: async ({ page, scratch, codeServer }, use) => {
    const folder = join(mkdtempSync(join(scratch, "test-")), "data");
    mkdirSync(folder);
    await use(new Workbench(page, folder, codeServer.url));
    codeServer.setMachineSettings({});
  },
});
