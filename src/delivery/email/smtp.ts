import { connect, isIP } from "node:net";
import { connect as connectTls } from "node:tls";
import type { SendMailOptions } from "nodemailer";
import type { SmtpServer } from "../../rules/smtp.ts";
import { SECOND } from "../../rules/time.ts";
import type { Failure, Result } from "../channel.ts";

const TIMEOUT = 30 * SECOND;

interface SmtpError {
  code?: string;
  command?: string;
  responseCode?: number;
}

/** A reply's text is left out: a server may echo the user name in it. */
function failureOf({ code, command, responseCode }: SmtpError): Failure {
  const reply = responseCode ? ` (${responseCode})` : "";
  const ofServer = (error: string): Failure => ({ kind: "failed", error, holdsAll: true });
  if (code === "EABORT" || code === "ETIMEDOUT")
    return ofServer(`The mail server did not answer within ${TIMEOUT / SECOND} seconds.`);
  if (code === "EAUTH") return ofServer(`The mail server refused the user name or password${reply}.`);
  if (code === "ETLS") return ofServer(`The mail server offers no TLS with a valid certificate${reply}.`);
  if (!responseCode)
    return ofServer("Could not connect to the mail server. Check its host, port and certificate.");
  if (command === "MAIL FROM") return ofServer(`The mail server refused the sender's address${reply}.`);
  const error = `The mail server refused ${command === "RCPT TO" ? "this address" : "the mail"}${reply}.`;
  const forGood = responseCode >= 500 && (command === "RCPT TO" || code === "EMESSAGE");
  return forGood ? { kind: "refused", error } : ofServer(error);
}

export async function sendMail(
  { host, port, tls, auth }: SmtpServer,
  mail: SendMailOptions,
): Promise<Result> {
  const { createTransport } = await import("nodemailer");
  const secure = tls === "implicit";
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), TIMEOUT);
  const transport = createTransport({
    host,
    port,
    auth,
    secure,
    requireTLS: tls === "required",
    ignoreTLS: tls === "none",
    // Left to itself, nodemailer resolves the host with node:dns. In workerd that asks a public resolver,
    // which knows no name on a private network.
    getSocket(_options, done) {
      const servername = isIP(host) ? undefined : host;
      const connection = secure ? connectTls({ host, port, servername }) : connect({ host, port });
      done(null, { connection, secured: secure });
    },
  });
  try {
    await transport.sendMail({ ...mail, signal: deadline.signal });
    return { kind: "sent" };
  } catch (error) {
    return failureOf(error as SmtpError);
  } finally {
    clearTimeout(timer);
  }
}
