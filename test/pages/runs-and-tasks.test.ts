import "./topics/runs.ts";
