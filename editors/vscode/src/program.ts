/** Which `slotsmith` runs, and with which runtime. */

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { workspace } from "vscode";

export interface Program {
  command: string;
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

/** Their scope is `machine`, so VS Code never takes them from a workspace, trusted or not. */
export const programSettings = ["slotsmith.path", "slotsmith.runtime"];

export function findProgram(extensionFolder: string): Program {
  const [path, runtime] = programSettings.map((name) => workspace.getConfiguration().get<string>(name)?.trim() ?? "");
  const bundled = join(extensionFolder, "bin", process.platform === "win32" ? "slotsmith.exe" : "slotsmith");
  return {
    command: path ? path : bundled,
    // In the workspace, a relative path or Windows' search of the current folder would find the repository's files.
    options: { cwd: extensionFolder, env: { ...process.env, ...(runtime ? { SLOTSMITH_RUNTIME: runtime } : {}) } },
  };
}

/** Runs a command to its end. If it fails, the error's message is what it printed. */
export async function run({ command, options }: Program, args: string[], signal?: AbortSignal): Promise<void> {
  try {
    await promisify(execFile)(command, args, { ...options, signal, maxBuffer: Infinity });
  } catch (error) {
    const printed = (error as { stderr?: string }).stderr?.trim();
    throw printed ? new Error(printed, { cause: error }) : error;
  }
}
