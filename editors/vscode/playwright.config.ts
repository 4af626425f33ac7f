import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  maxFailures: process.env.CI ? 1 : 0,
  reporter: "list",
  // Tests wait for conditions. These limits only end a run that is stuck, on however loaded a machine.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  use: {
    actionTimeout: 90_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    },
  },
  projects: [
    { name: "tests", testMatch: "test/*.test.ts" },
    { name: "screenshots", testMatch: "test/screenshots.ts" },
  ],
});
