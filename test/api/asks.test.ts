// These topics share one workerd, which takes longer to start than they take to run.
import "./asks/questions.ts";
import "./asks/retries.ts";
import "./asks/approvals.ts";
import "./asks/assists.ts";
import "./asks/secrets.ts";
import "./asks/notes.ts";
import "./asks/review.ts";
import "./asks/lists.ts";
import "./asks/policy.ts";
import "./asks/standing.ts";
import "./asks/guests.ts";
import "./asks/working-day.ts";
import "./asks/results.ts";
