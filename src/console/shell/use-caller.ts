import type { GetCallerResponse } from "../../gen/caproute/v1/token_pb.js";
import { createApi } from "../data/api.js";
import { type Read, useAnswer } from "../data/use-read.js";

const { tokens } = createApi("");

/** Who is calling in that namespace. No change tells of an expired token, so it is asked again and again. */
export function useCaller(namespace: string): Read<GetCallerResponse> {
  return useAnswer(["", [], { caller: namespace }], (call) => tokens.getCaller({ namespace }, call), {
    everyMs: 3_000,
  });
}
