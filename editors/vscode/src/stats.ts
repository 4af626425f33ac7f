/** A dataset's statistics, as a read-only document. */

import { EventEmitter, Uri, window, type TextDocument, type TextDocumentContentProvider } from "vscode";

import { serverCommands } from "./protocol";
import type { Server } from "./server";

export const STATS_URI = Uri.from({ scheme: "slotsmith", path: "Dataset statistics" });

export class Stats implements TextDocumentContentProvider {
  private readonly changed = new EventEmitter<Uri>();
  readonly onDidChange = this.changed.event;
  private text = "";

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(): string {
    return this.text;
  }

  async show(document: TextDocument): Promise<void> {
    ({ text: this.text } = await this.server.execute<{ text: string }>(serverCommands.stats, document));
    this.changed.fire(STATS_URI);
    await window.showTextDocument(STATS_URI);
  }
}
