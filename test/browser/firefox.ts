import { execFileSync } from 'node:child_process';
import { firefox } from 'playwright-core';

/**
 * A stock Firefox, through WebDriver BiDi. From 1.65 on, Playwright opens each context with a command that
 * Firefox 153 lacks, so package.json holds it at 1.64.
 */
export function launchFirefox() {
  return firefox.launch({
    channel: 'moz-firefox',
    executablePath: execFileSync('which', ['firefox-esr'], { encoding: 'utf8' }).trim(),
  });
}

/** Of the style "body {}", which Playwright adds to the page for each screenshot. */
const SCREENSHOT_STYLE = 'sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA=';

/** Firefox reports these as the page's errors, though the page has done nothing wrong. */
export const isFirefoxRemark = ({ stack }) =>
  stack.includes(SCREENSHOT_STYLE) ||
  /^(Firefox can’t establish a connection to|The connection to \S+ was interrupted)/.test(stack);
