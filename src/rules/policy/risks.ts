import type { Risk } from "../../contract/tool-policy.ts";
import { fileRisk, filesOf, readsSecrets } from "./files.ts";
import { anyOf, type Match } from "./match.ts";
import { hasRiskyOptions } from "./risky-options.ts";
import type { Piece } from "./shell.ts";
import type { Word } from "./words.ts";

/** Each word is read as a file and as an option, which is too slow for the longest commands. */
const MAX_WORDS = 1000;

export const isTooLongToScan = ({ words, wrapped }: Piece): boolean =>
  wrapped.reduce((sum, inner) => sum + inner.length, words.length) > MAX_WORDS;

/** Whether the piece, or a command that it wraps, takes a risk of this kind. */
export function pieceRisk(risk: Risk, piece: Piece): Match {
  if (piece.doubt || isTooLongToScan(piece)) return "maybe";
  const commands = [piece.words, ...piece.wrapped];
  if (risk === "options") return anyOf(commands, hasRiskyOptions);
  const ofFiles = (files: Word[]) => anyOf(files, (file) => fileRisk(risk, file));
  const ofCommand = (words: Word[]) => (risk === "secrets" ? readsSecrets(words) : ofFiles(filesOf(words)));
  return anyOf([ofFiles(piece.inputs), anyOf(commands, ofCommand)], (match) => match);
}
