// These topics share one workerd, which takes longer to start than they take to run.
import "./topics/lifecycle.ts";
import "./topics/clock.ts";
import "./topics/messages.ts";
import "./topics/tasks.ts";
import "./topics/failures.ts";
import "./topics/resumes.ts";
import "./topics/activity.ts";
import "./topics/bounds.ts";
import "./topics/terminal.ts";
import "./topics/socket.ts";
import "./topics/blocking-approvals.ts";
