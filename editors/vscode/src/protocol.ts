/** What the server offers beyond standard LSP. docs/server.md describes it. */

import {
  NotificationType,
  RequestType,
  type Position,
  type TextDocumentPositionParams,
  type VersionedTextDocumentIdentifier,
  type WorkspaceEdit,
} from "vscode-languageclient";

export interface Suggestion {
  text: string;
  markup: string;
  diversity: number;
  source: "model" | "dataset";
}

export interface Suggestions {
  version: number;
  source: string;
  suggestions: Suggestion[];
  declined?: string;
}

export interface Status {
  state: "idle" | "loading" | "ready" | "training" | "failed";
  model?: string;
  device?: string;
  message?: string;
}

export const suggestionsRequest = new RequestType<
  TextDocumentPositionParams & { count: number },
  Suggestions | null,
  void
>("slotsmith/suggestions");

export const insertionRequest = new RequestType<
  { textDocument: VersionedTextDocumentIdentifier; position: Position; markups: string[] },
  WorkspaceEdit,
  void
>("slotsmith/insertion");

export const statusNotification = new NotificationType<Status>("slotsmith/status");
export const documentNotification = new NotificationType<{ uri: string; isData: boolean }>("slotsmith/document");

/** The language client registers these names with VS Code, so the extension's own commands need others. */
export const serverCommands = {
  augmentAt: "slotsmith.augmentAt",
  stats: "slotsmith.stats",
  train: "slotsmith.train",
} as const;
