import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";
import { installHint } from "./optional.js";

const require = createRequire(import.meta.url);

/** A file as text with `\n` line ends, whatever saved it. */
export interface TextFile {
  readonly file: string;
  readonly text: string;
  readonly warnings: readonly string[];
}

const READ_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: "no such file",
  EISDIR: "is a directory; name the files in it",
  EACCES: "permission denied",
};

/** Given every encoding to choose from, a detector misreads short files. By default it would read only a file's start. */
const DETECTION = { includeEncodings: ["utf-8", "utf-16", "windows-1252"], maxBytes: Number.MAX_SAFE_INTEGER };

/** The detector is 7 MB, so it is loaded only for a file that needs it. */
function decodeDetected(file: string, bytes: Uint8Array): string {
  try {
    const { chardet }: typeof import("jschardet") = require("jschardet");
    const iconv: typeof import("iconv-lite") = require("iconv-lite");
    return iconv.decode(bytes, chardet.detect(bytes, DETECTION).encoding ?? "utf-8");
  } catch (error) {
    const hint = installHint(error, "iconv-lite jschardet");
    throw hint ? new Error(`${file}: is not UTF-8; save it as UTF-8, or ${hint}`, { cause: error }) : error;
  }
}

/** The one place where bytes become text. */
export function decodeText(file: string, bytes: Uint8Array): TextFile {
  const text = isUtf8(bytes) ? new TextDecoder().decode(bytes) : decodeDetected(file, bytes);
  if (text.includes("\0") || (text.includes("\ufffd") && !isUtf8(bytes)))
    throw new Error(`${file}: is not text, is damaged, or is UTF-16 without a byte-order mark; save it as UTF-8`);
  const warnings =
    isUtf8(bytes) || bytes.includes(0)
      ? []
      : [`${file} is not UTF-8 and was read as Windows-1252; if its text looks wrong, save it as UTF-8`];
  return { file, text: text.replace(/\r\n?/g, "\n"), warnings };
}

export function unreadable(path: string, error: unknown): Error {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new Error(`${path}: ${READ_PROBLEMS[code] ?? message}`);
}

function bytesOf(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function readTextFile(path: string): TextFile {
  return decodeText(path, bytesOf(path));
}

/** Reads a file, or standard input for `-`. */
export async function readText(path: string): Promise<TextFile> {
  return path === "-" ? decodeText("<stdin>", await buffer(process.stdin)) : readTextFile(path);
}
