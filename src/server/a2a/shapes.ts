// A2A 1.0 JSON. The SDK's codecs check nothing: they turn an object into "[object Object]", and throw on a null.
import { z } from "zod";
import { invalid } from "../../core/rejection.js";
import { pathStep } from "../../core/words.js";

const CONTENTS = ["text", "raw", "url", "data"] as const;

const MOST_PARTS = 1_000;

/** As `z.array`, but it stops at the first fault. Describing a hundred thousand would hold up the replica. */
export function arrayOf<Shape extends z.ZodType>(shape: Shape, list = z.array(z.unknown())) {
  return list.transform((items, context) => {
    const parsed: z.infer<Shape>[] = [];
    for (const item of items) {
      const { data, error } = shape.safeParse(item);
      const [fault] = error?.issues ?? [];
      if (fault) {
        context.addIssue({ code: "custom", message: fault.message, path: [parsed.length, ...fault.path] });
        return z.NEVER;
      }
      parsed.push(data as z.infer<Shape>);
    }
    return parsed;
  });
}

/** Unset may be written as null. */
const text = z.string().nullish();
const metadata = z.record(z.string(), z.unknown()).nullish();

const part = z
  .looseObject({
    text,
    raw: z
      .string()
      .regex(/^[\w+/-]*={0,2}$/, "expected base64")
      .nullish(),
    url: text,
    data: z.unknown().optional(),
    filename: text,
    mediaType: text,
    metadata,
  })
  .refine(
    (one) => CONTENTS.filter((key) => (one[key] ?? undefined) !== undefined).length === 1,
    "expected exactly one of text, raw, url and data",
  );

export const message = z.looseObject({ messageId: text, parts: arrayOf(part).default([]), metadata });
export const artifact = z.looseObject({ artifactId: z.string(), parts: arrayOf(part).default([]), metadata });
export const sending = z.looseObject({
  message: message.extend({
    parts: arrayOf(part, z.array(z.unknown()).min(1).max(MOST_PARTS)),
    contextId: text,
    taskId: text,
  }),
  metadata,
});

export type Part = z.infer<typeof part>;
export type Message = z.infer<typeof message>;
export type Artifact = z.infer<typeof artifact>;

/** Refuses a value of another shape, naming its first fault. */
export function checked<Shape extends z.ZodType>(shape: Shape, value: unknown, field: string): z.infer<Shape> {
  const { data, error } = shape.safeParse(value);
  const [fault] = error?.issues ?? [];
  if (!fault) return data as z.infer<Shape>;
  const path = fault.path.map((key) => pathStep(key as string | number)).join("");
  throw invalid(field + path, `is not valid: ${fault.message.replace(/^Invalid input: /, "")}`);
}
