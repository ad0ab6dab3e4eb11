// These topics share one workerd, which takes longer to start than they take to run.
import "./authority/table.ts";
import "./authority/side-effects.ts";
import "./authority/audience.ts";
