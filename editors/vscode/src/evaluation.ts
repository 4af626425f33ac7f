/** Runs `slotsmith eval` on a file, and shows its report. */

import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { CancellationError, ProgressLocation, Uri, ViewColumn, window, workspace, type TextDocument } from "vscode";

import { run, type Program } from "./program";
import { inert } from "./text";

const POLICY = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;

export async function showEvaluation(program: Program, document: TextDocument): Promise<void> {
  if (document.isUntitled || (document.isDirty && !(await document.save()))) {
    throw new Error("save the file first.");
  }
  const name = inert(basename(document.uri.fsPath));
  const files = [document.uri, ...(await chooseTestFile(document))].map((uri) => uri.fsPath);
  const progress = { location: ProgressLocation.Notification, title: `Evaluating ${name}`, cancellable: true };
  const report = await window.withProgress(progress, (_, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => {
      abort.abort();
    });
    return evaluate(program, files, abort.signal);
  });
  const options = { enableScripts: false, enableForms: false, enableCommandUris: false, localResourceRoots: [] };
  const panel = window.createWebviewPanel("slotsmith.evaluation", `Eval: ${name}`, ViewColumn.Active, options);
  panel.webview.html = report.replace(/^(\s*<!doctype[^>]*>)?/i, `$1${POLICY}`);
}

async function chooseTestFile(document: TextDocument): Promise<Uri[]> {
  const crossValidate = { label: "Cross-validate", description: "Test on parts of this file in turn" };
  const choice = await window.showQuickPick([crossValidate, { label: "Choose a test file…" }], {
    title: "Slot F1 with and without augmentation",
  });
  if (choice === crossValidate) {
    return [];
  }
  const defaultUri = Uri.joinPath(document.uri, "..");
  const chosen = choice && (await window.showOpenDialog({ title: "Test file", defaultUri }));
  if (!chosen) {
    throw new CancellationError();
  }
  return chosen;
}

async function evaluate(program: Program, files: string[], signal: AbortSignal): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "slotsmith-"));
  const report = join(folder, "report.html");
  const device = workspace.getConfiguration("slotsmith").get("device", "auto");
  try {
    await run(program, ["eval", ...files, "--report", report, "--device", device], signal);
    return await readFile(report, "utf8");
  } catch (error) {
    throw signal.aborted ? new CancellationError() : error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
