import { qrCodeFor } from "./banner.ts";
import { DataFolder } from "./data-folder.ts";
import { ownerSignInUrl } from "./owner.ts";

export async function printSignInLink(flags: { data: string; json?: boolean }): Promise<void> {
  const folder = new DataFolder(flags.data);
  const server = await folder.runningServer();
  if (!server) {
    throw new Error(`No server is running on ${folder.path}. Start one, or name its folder with --data.`);
  }
  const setupToken = process.env.HOLDPOINT_SETUP_TOKEN || folder.readSecret("setup-token");
  if (!setupToken)
    throw new Error("Set HOLDPOINT_SETUP_TOKEN to the token that the server was started with.");

  const signInUrl = await ownerSignInUrl(server, setupToken);
  console.log(flags.json ? JSON.stringify({ signInUrl }) : signInUrl);
  const qrCode = qrCodeFor(signInUrl);
  if (qrCode && !flags.json) console.error(qrCode);
}
