/** The entries of a file with one on each line. A line that begins with `#` is a comment. */
export function entriesOf(text: string): string[] {
  const lines = text.split("\n");
  return [...new Set(lines.map((line) => line.trim()).filter((line) => line !== "" && !line.startsWith("#")))];
}
