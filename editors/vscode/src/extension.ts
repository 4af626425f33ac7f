/** Starts the server, and connects each command to it. */

import {
  CancellationError,
  commands,
  Uri,
  window,
  workspace,
  type Disposable,
  type ExtensionContext,
  type TextEditor,
} from "vscode";
import { LSPErrorCodes, ResponseError, type Position } from "vscode-languageclient/node";

import { showEvaluation } from "./evaluation";
import { pickSuggestions } from "./picker";
import { findProgram, programSettings } from "./program";
import { serverCommands } from "./protocol";
import { Server } from "./server";
import { Stats, STATS_URI } from "./stats";
import { showStatus } from "./status";
import { complain, inform, messageOf } from "./text";

let running: Server | undefined;

export function activate({ extensionPath, subscriptions }: ExtensionContext): void {
  const server = (running = new Server(extensionPath));
  const stats = new Stats(server);
  subscriptions.push(
    server,
    showStatus(server),
    workspace.registerTextDocumentContentProvider(STATS_URI.scheme, stats),
    workspace.onDidChangeConfiguration((change) => {
      if (programSettings.some((name) => change.affectsConfiguration(name))) {
        void server.restart();
      } else if (change.affectsConfiguration("slotsmith")) {
        void server.sendSettings();
      }
    }),
    // A code lens names its utterance. The context menu passes only a Uri, and means the cursor.
    command("slotsmith.pickSuggestions", async (uri?: string | Uri, position?: Position) => {
      const client = await server.client();
      if (typeof uri === "string" && position) {
        await pickSuggestions(client, await workspace.openTextDocument(Uri.parse(uri)), position);
      } else {
        const { document, selection } = activeEditor();
        await pickSuggestions(client, document, client.code2ProtocolConverter.asPosition(selection.start));
      }
    }),
    command("slotsmith.pickExtent", () =>
      commands.executeCommand("editor.action.codeAction", { kind: "refactor.augment.many", apply: "never" }),
    ),
    command("slotsmith.trainModel", async () => {
      inform((await server.execute<{ message: string }>(serverCommands.train, activeEditor().document)).message);
    }),
    command("slotsmith.showStats", () => stats.show(activeEditor().document)),
    command("slotsmith.showEvaluation", () => showEvaluation(findProgram(extensionPath), activeEditor().document)),
    command("slotsmith.restart", () => server.restart()),
    command("slotsmith.showLog", () => {
      server.log.show();
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function activeEditor(): TextEditor {
  if (!window.activeTextEditor) {
    throw new Error("open a data file first.");
  }
  return window.activeTextEditor;
}

function command(name: string, action: (...args: never[]) => unknown): Disposable {
  return commands.registerCommand(name, async (...args: never[]) => {
    try {
      await action(...args);
    } catch (error) {
      const wasCancelled =
        error instanceof CancellationError ||
        (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled);
      if (!wasCancelled) {
        complain(messageOf(error));
      }
    }
  });
}
