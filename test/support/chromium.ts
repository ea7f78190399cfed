import { type Browser, chromium } from "playwright-core";
import { findProgram } from "./programs.js";

// The shell is the same engine without the browser around it, which makes a whole profile for each visitor.
const BROWSERS = ["chromium-headless-shell", "chromium", "google-chrome"];
const executablePath = process.env.CHROMIUM ?? BROWSERS.map((name) => findProgram(name)).find(Boolean);

export const hasChromium = executablePath !== undefined;

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
