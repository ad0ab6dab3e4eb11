import { once } from "node:events";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { eventually } from "./people.ts";

const PASSWORD = "p@ss/wörd-0123";

/** An SMTP server on loopback. Set `refuse` to a reply code to have it refuse every recipient. */
export async function startSmtp(options = {}) {
  const self = { mails: [], refuse: null, password: PASSWORD };
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _session, done) =>
      password === PASSWORD ? done(null, { user: username }) : done(new Error("Wrong password")),
    onRcptTo: (_address, _session, done) =>
      done(self.refuse && Object.assign(new Error("Not now"), { responseCode: self.refuse })),
    async onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      self.mails.push({ ...(await simpleParser(stream)), recipients, secure });
      done();
    },
    ...options,
  });
  // A client that rejects the certificate hangs up, which is an error to the server.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address();
  const to = (address) => self.mails.filter(({ recipients }) => recipients.includes(address));
  return Object.assign(self, {
    url: `smtp://holdpoint:${encodeURIComponent(PASSWORD)}@localhost:${port}`,
    to,
    /** The first mail to an address with this in its text, once there is one. */
    received: (address, text) =>
      eventually(() => {
        const mail = to(address).find((each) => each.text.includes(text));
        if (!mail) throw new Error(`No mail to ${address} says ${text}`);
        return mail;
      }),
    close: () => new Promise((resolve) => server.close(resolve)),
  });
}

export const FROM = "Holdpoint <holdpoint@example.com>";

export const linkIn = ({ text }, label) => new RegExp(`^${label}: (\\S+)$`, "m").exec(text)[1];

/** Gives a member an address, and confirms it as they would. */
export async function confirmedAddress(smtp, member) {
  const address = `${member.id}@example.com`;
  await member.request("PUT", "/v1/me/email", { address });
  const link = linkIn(await smtp.received(address, "Confirm"), "Confirm this address");
  const { status } = await fetch(link, { method: "POST" });
  if (status !== 200) throw new Error(`Confirming gave ${status}`);
  return address;
}
