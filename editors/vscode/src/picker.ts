/** "Augment This Utterance": a list in which several suggestions can be ticked. */

import { window, workspace, type QuickPickItem, type TextDocument } from "vscode";
import type { LanguageClient, Position } from "vscode-languageclient/node";

import { insertionRequest, suggestionsRequest, type Suggestion, type Suggestions } from "./protocol";
import { inert, inform } from "./text";

const FIRST_COUNT = 5;
const MORE_COUNT = 10;

interface Row extends QuickPickItem {
  markup?: string;
}

const MORE: Row = { label: "$(ellipsis) More suggestions", alwaysShow: true };

type Ask = (count: number) => Promise<Suggestions | null>;

export async function pickSuggestions(
  client: LanguageClient,
  document: TextDocument,
  position: Position,
): Promise<void> {
  const textDocument = client.code2ProtocolConverter.asVersionedTextDocumentIdentifier(document);
  const markups = await pick((count) => client.sendRequest(suggestionsRequest, { textDocument, position, count }));
  if (markups.length === 0) {
    return;
  }
  const changed = new Error("the file has changed, so nothing was inserted.");
  if (document.version !== textDocument.version) {
    throw changed;
  }
  const answer = await client.sendRequest(insertionRequest, { textDocument, position, markups });
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(answer);
  if (!client.validateWorkspaceEdit(answer) || !(await workspace.applyEdit(edit))) {
    throw changed;
  }
}

/** Resolves with the chosen suggestions' markup, or with none if the list is dismissed. */
function pick(ask: Ask): Promise<string[]> {
  const list = window.createQuickPick<Row>();
  list.title = "Augment this utterance";
  list.placeholder = "Tick the ones to insert, and press Enter";
  list.canSelectMany = true;
  list.keepScrollPosition = true;
  let count = 0;
  let ticked: readonly Row[] = [];
  let isOpen = true;

  async function load(): Promise<void> {
    list.busy = true;
    count += count === 0 ? FIRST_COUNT : MORE_COUNT;
    const answer = await ask(count);
    if (!isOpen) {
      return;
    }
    const old = list.items.filter((row) => row !== MORE);
    const fresh = answer?.suggestions.filter(({ markup }) => !old.some((row) => row.markup === markup)).map(rowOf);
    if (!answer || !fresh || old.length + fresh.length === 0) {
      inform(answer ? (answer.declined ?? "no suggestion passed the checks.") : "put the cursor on an utterance.");
      list.hide();
      return;
    }
    list.title = inert(`Augment: ${answer.source}`);
    const kept = list.selectedItems.filter((row) => row !== MORE);
    list.items = [...old, ...fresh, ...(answer.suggestions.length < count ? [] : [MORE])];
    list.selectedItems = kept;
    list.activeItems = fresh.slice(0, 1);
    list.busy = false;
  }

  return new Promise<string[]>((resolve, reject) => {
    const loadMore = (): void => {
      if (!list.busy) {
        load().catch(reject);
      }
    };
    list.onDidChangeSelection((rows) => {
      const added = rows.filter((row) => !ticked.includes(row));
      ticked = rows;
      // The box that ticks every row does not ask for more.
      if (added.length === 1 && added[0] === MORE) {
        loadMore();
      }
    });
    list.onDidAccept(() => {
      const markupsOf = (rows: readonly Row[]): string[] => rows.flatMap((row) => row.markup ?? []);
      const selected = markupsOf(list.items.filter((row) => list.selectedItems.includes(row)));
      const chosen = selected.length > 0 ? selected : markupsOf(list.activeItems);
      if (list.activeItems.includes(MORE) && selected.length === 0) {
        loadMore();
      } else if (chosen.length > 0) {
        resolve(chosen);
      }
    });
    list.onDidHide(() => {
      resolve([]);
    });
    list.show();
    loadMore();
  }).finally(() => {
    isOpen = false;
    list.dispose();
  });
}

function rowOf({ text, markup, diversity, source }: Suggestion): Row {
  const origin = source === "dataset" ? " · from your data" : "";
  return { label: inert(text), description: `diversity ${diversity.toFixed(2)}${origin}`, markup };
}
