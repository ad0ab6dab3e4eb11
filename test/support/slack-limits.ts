// What Slack refuses, by its documentation and, for a message's total size, by its users' reports.

import type { KnownBlock, ModalView } from "@slack/types";

const MESSAGE_CHARS = 12_000;
const OPTIONS = { radio_buttons: 10, checkboxes: 10, static_select: 100, multi_static_select: 100 };

function need(holds: unknown, what: string) {
  if (!holds) throw new Error(`invalid_blocks: ${what}`);
}

const within = (text: string, most: number, what: string) =>
  need(text.length > 0 && text.length <= most && text.isWellFormed(), what);

const distinct = (ids: unknown[], what: string) => need(new Set(ids).size === ids.length, what);

/** What a person reads in blocks, without their controls. */
export function textOf(blocks: KnownBlock[]): string {
  const runs = (block: KnownBlock) => {
    if (block.type === "section") return [block.text?.text];
    if (block.type !== "rich_text") return [];
    return block.elements.map(({ elements }) => elements.map((run) => run.text ?? run.url).join(""));
  };
  return blocks.flatMap(runs).join("\n");
}

function checkBlock(block: KnownBlock) {
  if (block.type === "section") within(textOf([block]), 3000, "a section's text");
  if (block.type === "rich_text") {
    const runs = block.elements.flatMap(({ elements }) => elements);
    for (const run of runs) within(run.text ?? run.url, 3000, "a run of text");
  }
  if (block.type === "actions") {
    need(block.elements.length > 0 && block.elements.length <= 25, "the number of buttons");
    distinct(
      block.elements.map(({ action_id }) => action_id),
      "action ids",
    );
    for (const { text, value } of block.elements) {
      within(text.text, 75, "a button's label");
      within(value, 2000, "a button's value");
    }
  }
  if (block.type === "input") {
    const { type, options } = block.element;
    within(block.label.text, 2000, "an input's label");
    need(!options || (options.length > 0 && options.length <= OPTIONS[type]), "the number of options");
    for (const { text } of options ?? []) within(text.text, 75, "an option's label");
  }
}

function checkBlocks(blocks: KnownBlock[], most: number) {
  need(blocks.length <= most, "the number of blocks");
  distinct(
    blocks.flatMap(({ block_id }) => block_id ?? []),
    "block ids",
  );
  blocks.forEach(checkBlock);
}

export function checkMessage({ text = "", blocks = [] }: { text?: string; blocks?: KnownBlock[] }) {
  if (!text && blocks.length === 0) throw new Error("no_text");
  if (textOf(blocks).length > MESSAGE_CHARS) throw new Error("msg_blocks_too_long");
  checkBlocks(blocks, 50);
}

export function checkModal({ title, submit, blocks, private_metadata = "" }: ModalView) {
  within(title.text, 24, "a modal's title");
  if (blocks.some(({ type }) => type === "input")) within(submit?.text ?? "", 24, "a modal's submit");
  need(private_metadata.length <= 3000, "private_metadata");
  checkBlocks(blocks as KnownBlock[], 100);
}
