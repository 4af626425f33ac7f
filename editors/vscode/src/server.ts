/** The language server's process, and what it has told us about itself and the open documents. */

import { commands, EventEmitter, Uri, window, workspace, type Disposable, type TextDocument } from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  State,
  type Middleware,
  type Position,
} from "vscode-languageclient/node";

import { findProgram, run } from "./program";
import { documentNotification, serverCommands, statusNotification, type Status } from "./protocol";
import { complain, inert, messageOf } from "./text";

/** The server recognises training data by its content, and is silent on other files of these languages. */
const LANGUAGES = ["conll", "json", "jsonl", "yaml", "plaintext", "tsv"];

const middleware: Middleware = {
  executeCommand(command, args, next): unknown {
    if (command !== serverCommands.augmentAt) {
      return next(command, args);
    }
    const [uri, position] = args as [string, Position];
    return commands.executeCommand("slotsmith.pickSuggestions", uri, position);
  },
  // VS Code shows errors and progress in notifications.
  async sendRequest(type, params, token, next) {
    try {
      return await next(type, params, token);
    } catch (error) {
      throw error instanceof ResponseError ? new ResponseError(error.code, inert(error.message), error.data) : error;
    }
  },
  handleWorkDoneProgress(token, params, next) {
    params.message &&= inert(params.message);
    if (params.kind === "begin") {
      params.title = inert(params.title);
    }
    next(token, params);
  },
};

export class Server implements Disposable {
  readonly log = window.createOutputChannel("slotsmith", { log: true });
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  status: Status = { state: "idle" };

  private readonly dataFiles = new Set<string>();
  private readonly closing = workspace.onDidCloseTextDocument(({ uri }) => this.dataFiles.delete(uri.toString()));
  private started: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(private readonly extensionFolder: string) {}

  isData(document: TextDocument): boolean {
    return this.dataFiles.has(document.uri.toString());
  }

  async client(): Promise<LanguageClient> {
    const client = await this.started;
    if (!client?.isRunning()) {
      throw new Error('the server is not running. Try "slotsmith: Restart Server".');
    }
    return client;
  }

  async execute<Result>(command: string, document: TextDocument): Promise<Result> {
    const client = await this.client();
    const uri = client.code2ProtocolConverter.asUri(document.uri);
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [uri] })) as Result;
  }

  async sendSettings(): Promise<void> {
    const client = await this.started;
    const settings = { slotsmith: workspace.getConfiguration("slotsmith") };
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }

  /** Restarts queue up, because two clients cannot both register the server's commands. */
  async restart(): Promise<void> {
    this.started = this.stop().then(() => this.start());
    await this.started;
  }

  async stop(): Promise<void> {
    const client = await this.started;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(messageOf(error));
    });
  }

  dispose(): void {
    this.closing.dispose();
    this.changed.dispose();
    this.log.dispose();
  }

  private async start(): Promise<LanguageClient | undefined> {
    const program = findProgram(this.extensionFolder);
    try {
      // The language client's own message for a missing program names neither it nor the setting.
      await run(program, ["--version"]);
      const client = new LanguageClient(
        "slotsmith",
        { ...program, args: ["server"] },
        {
          documentSelector: LANGUAGES.flatMap((language) =>
            ["file", "untitled"].map((scheme) => ({ scheme, language })),
          ),
          initializationOptions: () => ({ ...workspace.getConfiguration("slotsmith"), status: true }),
          markdown: { isTrusted: false, supportHtml: false },
          outputChannel: this.log,
          middleware,
        },
      );
      this.listenTo(client);
      await client.start();
      return client;
    } catch (error) {
      const message = `cannot start ${program.command} (${messageOf(error)}). Check the setting slotsmith.path.`;
      this.setStatus({ state: "failed", message });
      complain(message);
      return undefined;
    }
  }

  private listenTo(client: LanguageClient): void {
    client.onNotification(statusNotification, (status) => {
      this.setStatus(status);
    });
    client.onNotification(documentNotification, ({ uri, isData }) => {
      this.dataFiles[isData ? "add" : "delete"](Uri.parse(uri).toString());
      this.changed.fire();
    });
    client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      const shows: Partial<Record<MessageType, (message: string) => unknown>> = {
        [MessageType.Error]: window.showErrorMessage,
        [MessageType.Warning]: window.showWarningMessage,
      };
      (shows[type] ?? window.showInformationMessage)(inert(message));
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        this.setStatus({ state: "failed", message: "The server has stopped." });
      } else if (newState === State.Starting) {
        this.setStatus({ state: "idle" });
      }
    });
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.changed.fire();
  }
}
