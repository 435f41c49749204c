import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import puppeteer from 'puppeteer-core';

const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-component-update',
  // Chromium refuses to start as root with its sandbox on.
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

function installed(name: string, browser: 'chrome' | 'firefox', commands: string[], args: string[] = []) {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => commands.map((command) => join(folder, command)))
    .find((path) => existsSync(path));
  const isSkipped = !executablePath && process.env.TENANT_AUDIT_REQUIRE_BROWSER !== '1';
  if (isSkipped) console.warn(`Skipping the HTML report in ${name}: it is not on PATH.`);
  return {
    name,
    isSkipped,
    launch() {
      if (!executablePath) throw new Error(`None of ${commands.join(', ')} is on PATH.`);
      return puppeteer.launch({ browser, executablePath, args, timeout: 100_000 });
    },
  };
}

export const BROWSERS = [
  installed('Chromium', 'chrome', ['chromium', 'chromium-browser', 'google-chrome'], CHROMIUM_FLAGS),
  installed('Firefox', 'firefox', ['firefox', 'firefox-esr']),
];
