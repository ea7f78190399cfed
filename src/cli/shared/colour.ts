import { styleText } from "node:util";

export type Colour = "green" | "yellow" | "red" | "cyan" | "bold";

/** Colours text for a stream, if that is a terminal that takes colour. The text must already be printable. */
export function coloured(
  text: string,
  colour: Colour | undefined,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return colour && stream.isTTY && !process.env.NO_COLOR && stream.hasColors()
    ? styleText(colour, text, { stream })
    : text;
}
