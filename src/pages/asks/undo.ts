import type { Context } from "../../actions/context.ts";
import { DEFAULT_UNDO_SECONDS } from "../../contract/access.ts";

export const undoSecondsOf = ({ undoSeconds }: Context): number => undoSeconds ?? DEFAULT_UNDO_SECONDS;
