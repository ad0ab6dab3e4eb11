export function signalWhenGone(pid: number | undefined, signal: "KILL" | "CONT"): () => void;
