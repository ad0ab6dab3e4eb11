// These topics share one workerd, which takes longer to start than they take to run.
import "./asks/deciding.ts";
import "./asks/routes.ts";
import "./asks/proof.ts";
