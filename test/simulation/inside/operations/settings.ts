import { opensApi } from "../setting.ts";
import { among } from "./choosing.ts";
import { strictPolicy } from "./policy.ts";

export function changeWorkspace(run, setting, value, body) {
  return setting.change(value, () => run.call("settings", run.ada, "PATCH", "/settings", body));
}

const plain = (run, name, value) => changeWorkspace(run, run.model[name], value, { [name]: value });

function changeAgent(run, agent, name, value) {
  const send = () => run.call("changeAgent", run.ada, "PATCH", `/agents/${agent.id}`, { [name]: value });
  return agent[name].change(value, send);
}

const changes = [
  (run) => plain(run, "doors", ["web", "telegram"]),
  (run) => plain(run, "questionsEnabled", false),
  (run, b) => plain(run, "defaultExpiresIn", among([null, 30, 200], b)),
  (run, b) => changeAgent(run, run.agents[0], "review", among(["none", "answers", "questions", "both"], b)),
  (run, b) =>
    changeAgent(run, run.agents[b % 2], "mayAnswerChildren", !run.agents[b % 2].mayAnswerChildren.latest),
  (run) => {
    const strict = !run.model.strict.latest;
    return changeWorkspace(run, run.model.strict, strict, { toolPolicy: strict ? strictPolicy : [] });
  },
];

export const settingsOperations = {
  /** A closed door, or having no questions, stops most other operations, so the next change undoes it. */
  changeSetting(run, { a, b }) {
    const { doors, questionsEnabled } = run.model;
    if (!opensApi(doors.latest)) return plain(run, "doors", ["api", "telegram"]);
    if (!questionsEnabled.latest) return plain(run, "questionsEnabled", true);
    return among(changes, a)(run, b);
  },
};
