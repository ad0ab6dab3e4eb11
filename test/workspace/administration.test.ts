// These topics share one workerd, which takes longer to start than they take to run.
import "./topics/lists.ts";
import "./topics/cloudflare.ts";
import "./topics/credentials.ts";
import "./topics/people.ts";
import "./topics/settings.ts";
import "./topics/audit.ts";
import "./topics/outbox.ts";
import "./topics/d1-limits.ts";
import "./topics/late-messages.ts";
