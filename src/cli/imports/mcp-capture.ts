import { placeText } from "../../files/place.js";
import type { TextFile } from "../../files/text.js";

// Lines are emptied and never removed, so that errors keep their line numbers.

/** `curl -i` prints a block of headers for each response, a redirect's too. */
function withoutHeaders(lines: readonly string[]): string[] {
  let inHeaders = false;
  return lines.map((line) => {
    inHeaders = /^HTTP\/[\d.]+ \d{3}/.test(line) || (inHeaders && line !== "");
    return inHeaders ? "" : line;
  });
}

/** An event stream's other fields, its comments, and the `endpoint` event of the older transport hold no message. */
function eventData(line: string): string {
  return /^(event:|id:|retry:|:|data: ?(\/|https?:))/.test(line) ? "" : line.replace(/^data:/, "");
}

const isMessage = (line: string): boolean => /^\s*\[?\{/.test(line);

/** Over stdio each message is one line, and a server's log is often captured between them. */
function withoutLog(file: string, lines: readonly string[], warnings: string[]): readonly string[] {
  const messages = lines.filter(isMessage);
  const isTranscript =
    messages.some((line) => line.includes('"jsonrpc"')) && messages.every((line) => /\}\]?\s*$/.test(line));
  // A line that may hold tools is left for the parser to refuse.
  const isLog = (line: string): boolean => /\p{L}/u.test(line) && !isMessage(line) && !line.includes('"tools"');
  const first = isTranscript ? lines.findIndex(isLog) : -1;
  if (first < 0) return lines;
  warnings.push(`${placeText({ file, line: first + 1 })}: is not JSON, and was skipped as a log, with others like it`);
  return lines.map((line) => (isLog(line) ? "" : line));
}

/** The JSON in an MCP server's replies, as they are captured from HTTP or stdio. */
export function capturedJson({ file, text, warnings: decoding }: TextFile): TextFile {
  const warnings = [...decoding];
  const lines = withoutHeaders(text.split("\n"));
  const json = lines.some((line) => line.startsWith("data:")) ? lines.map(eventData) : lines;
  return { file, text: withoutLog(file, json, warnings).join("\n"), warnings };
}
