import "./topics/runs.ts";
import "./topics/tasks.ts";
