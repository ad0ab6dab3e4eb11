export function signalWhenGone(pid: number | undefined, signal: "KILL" | "CONT"): () => void;
export function runInPlace(command: string, args: string[], options?: { env?: NodeJS.ProcessEnv }): void;
export function runWhenGone(command: string[], env?: NodeJS.ProcessEnv): () => void;
