import { Command, type ParseOptionsResult } from "commander";

/** No flag's name holds a space, so this is text, such as a Markdown list. */
const DASHED_TEXT = /^-[^=]*\s/;

/** A command that takes text which starts with a dash for the argument that it is. */
export class TextCommand extends Command {
  override createCommand(name?: string): Command {
    return new TextCommand(name);
  }

  override parseOptions(argv: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(argv);
    const [first = "", ...rest] = unknown;
    const isText = this.commands.length === 0 && DASHED_TEXT.test(first);
    return isText ? { operands: [...operands, first], unknown: rest } : { operands, unknown };
  }
}
