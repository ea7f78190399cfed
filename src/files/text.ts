import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";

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

function utf16Of(bytes: Uint8Array): string | undefined {
  const [first, second] = bytes;
  // Without a byte-order mark, the first character of these formats is ASCII, so one of its two bytes is zero.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return undefined;
}

function decodeStrictly(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** The one place where bytes become text: UTF-8 or UTF-16, with or without a byte-order mark, else Windows-1252. */
export function decodeText(file: string, bytes: Uint8Array): TextFile {
  const utf16 = utf16Of(bytes);
  const marked = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const warnings: string[] = [];
  let text = decodeStrictly(bytes, utf16 ?? "utf-8");
  if (text === undefined && utf16 === undefined && !marked) {
    // Unless it is streaming, Node 20.19 decodes this as Latin-1 and loses the euro sign, dashes and curly quotes.
    text = new TextDecoder("windows-1252").decode(bytes, { stream: true });
    warnings.push(`${file} is not UTF-8 and was read as Windows-1252; if its text looks wrong, save it as UTF-8`);
  }
  if (text === undefined || text.includes("\0")) {
    throw new Error(`${file}: is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8`);
  }
  return { file, text: text.replace(/\r\n?/g, "\n"), warnings };
}

function bytesOf(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`${path}: ${READ_PROBLEMS[code] ?? message}`);
  }
}

export function readTextFile(path: string): TextFile {
  return decodeText(path, bytesOf(path));
}

/** Reads a file, or standard input for `-`. */
export async function readText(path: string): Promise<TextFile> {
  return path === "-" ? decodeText("<stdin>", await buffer(process.stdin)) : readTextFile(path);
}
