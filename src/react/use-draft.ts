import { useLayoutEffect, useState } from "./react.ts";

/** Outlasts a remount where a browser refuses storage. */
const inMemory = new Map<string, string>();

function stored<Result>(act: (storage: Storage) => Result): Result | undefined {
  try {
    return act(sessionStorage);
  } catch {
    // Storage is blocked, or full.
    return undefined;
  }
}

const neverStored = new Set<string>();

/** Takes a draft out of storage for good. It stays on the page until a reload. */
export function stopStoring(key: string): void {
  neverStored.add(key);
  stored((storage) => storage.removeItem(key));
}

/** A form's fields, kept for as long as the tab is. Null until it is read, which no server can do. */
export function useDraft(key: string) {
  const [text, setText] = useState<string | null>(null);
  useLayoutEffect(() => {
    const kept = inMemory.get(key) ?? stored((storage) => storage.getItem(key)) ?? "";
    inMemory.set(key, kept);
    setText(kept);
  }, [key]);

  function write(name: string, ...values: string[]): void {
    const form = new URLSearchParams(inMemory.get(key));
    form.delete(name);
    for (const value of values) form.append(name, value);
    inMemory.set(key, `${form}`);
    if (!neverStored.has(key)) stored((storage) => storage.setItem(key, `${form}`));
    setText(`${form}`);
  }
  return [text, write] as const;
}
