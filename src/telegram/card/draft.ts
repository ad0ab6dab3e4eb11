export { BLANK } from "../../chat/card/draft.ts";
