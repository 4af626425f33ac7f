/** Real VS Code on a loopback port, with the packaged extension installed in a scratch profile. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  // An undo that overlaps an automatic save marks the file as saved, and so never reaches the disk.
  "files.autoSave": "off",
  "json.schemaDownload.enable": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "window.autoDetectColorScheme": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export interface CodeServer {
  url: string;
  /** Sets what only the user, and no workspace, may set. */
  setMachineSettings(settings: object): void;
  stop(): Promise<void>;
}

export async function startCodeServer(profile: string, vsix: string): Promise<CodeServer> {
  const writeSettings = (scope: string, settings: object): void => {
    mkdirSync(join(profile, scope), { recursive: true });
    writeFileSync(join(profile, scope, "settings.json"), JSON.stringify(settings));
  };
  writeSettings("User", SETTINGS);
  writeSettings("Machine", {});
  const folders = ["--user-data-dir", profile, "--extensions-dir", join(profile, "extensions")];
  // With no Python environment, only the runtime inside the extension can be found.
  const env = {
    PATH: process.env.PATH,
    HOME: profile,
    EXTENSIONS_GALLERY: "{}",
  };
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

  const local = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...folders, ...local], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const closed = once(server, "close");
  const stop = async (): Promise<void> => {
    if (server.pid) {
      // The whole group, since the extension hosts outlive their windows.
      process.kill(-server.pid, "SIGKILL");
    }
    await closed;
  };
  for await (const line of createInterface(server.stdout)) {
    const url = /listening on (http:\S+)/.exec(line)?.[1];
    if (url) {
      server.stdout.resume();
      return { url, stop, setMachineSettings: (settings) => writeSettings("Machine", settings) };
    }
  }
  throw new Error("code-server ended before it listened");
}
