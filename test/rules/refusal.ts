import { Problem } from "../../src/contract/errors.ts";

/** The body of the Problem that an act throws. */
export function refusalOf(act) {
  try {
    act();
  } catch (error) {
    if (error instanceof Problem) return error.body;
    throw error;
  }
  throw new Error("Expected a refusal, but it was accepted.");
}
