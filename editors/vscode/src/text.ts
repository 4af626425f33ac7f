/** Messages quote users' data, which must stay text. */

import { window } from "vscode";

/** Notifications read `[a](command:b)` as a link, and lists read `$(a)` as an icon. A zero-width space breaks both. */
export function inert(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function inform(message: string): void {
  void window.showInformationMessage(inert(`slotsmith: ${message}`));
}

export function complain(message: string): void {
  void window.showErrorMessage(inert(`slotsmith: ${message}`));
}
