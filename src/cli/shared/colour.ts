import { styleText } from "node:util";

export type Colour = "green" | "yellow" | "red" | "cyan" | "bold";

/** Colours text for standard output, if that is a terminal that takes colour. The text must already be printable. */
export function coloured(text: string, colour: Colour | undefined): string {
  const { stdout, env } = process;
  return colour && stdout.isTTY && !env.NO_COLOR && stdout.hasColors() ? styleText(colour, text) : text;
}
