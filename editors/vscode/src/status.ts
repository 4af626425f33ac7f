/** The status item, and the context key that shows our menus only on training data. */

import { commands, Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";

import type { Status } from "./protocol";
import type { Server } from "./server";
import { inert } from "./text";

export function showStatus(server: Server): Disposable {
  const item = window.createStatusBarItem("slotsmith.status", StatusBarAlignment.Right);
  item.name = "slotsmith";
  item.command = { title: "Show commands", command: "workbench.action.quickOpen", arguments: [">slotsmith: "] };

  function update(): void {
    const { status } = server;
    const document = window.activeTextEditor?.document;
    const isData = document !== undefined && server.isData(document);
    void commands.executeCommand("setContext", "slotsmith.isData", isData);
    item.text = textOf(status);
    item.tooltip = inert(status.message ?? "The paraphrase model, and where it runs. Click for commands.");
    item.backgroundColor = status.state === "failed" ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    if (isData || status.state === "training" || document?.languageId === "conll") {
      item.show();
    } else {
      item.hide();
    }
  }

  update();
  return Disposable.from(item, server.onDidChange(update), window.onDidChangeActiveTextEditor(update));
}

function textOf({ state, model, device }: Status): string {
  switch (state) {
    case "idle":
      return "$(tag) slotsmith";
    case "loading":
    case "training":
      return `$(loading~spin) slotsmith: ${state}`;
    case "ready":
      return `$(tag) slotsmith: ${inert([model, device].filter(Boolean).join(" · "))}`;
    case "failed":
      return "$(warning) slotsmith";
  }
}
