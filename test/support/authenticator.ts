import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isoCBOR } from "@simplewebauthn/server/helpers";

const encode = (bytes) => Buffer.from(bytes).toString("base64url");
const sha256 = (data) => createHash("sha256").update(data).digest();

const PRESENT = 0x01;
const VERIFIED = 0x04;
const WITH_KEY = 0x40;

/** A software passkey, for tests with no browser. Like a synced one, its counter stays at zero. */
export class Authenticator {
  keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  rawId = randomBytes(16);

  constructor(origin) {
    this.origin = origin;
  }

  #reply(type, { challenge }, origin, parts) {
    const clientData = Buffer.from(JSON.stringify({ type, challenge, origin }));
    const id = encode(this.rawId);
    const response = { clientDataJSON: encode(clientData), ...parts(clientData) };
    return { id, rawId: id, type: "public-key", response };
  }

  #data(flags, ...rest) {
    return Buffer.concat([sha256(new URL(this.origin).hostname), Buffer.from([flags, 0, 0, 0, 0]), ...rest]);
  }

  create(options, { origin = this.origin } = {}) {
    const { x, y } = this.keys.publicKey.export({ format: "jwk" });
    const point = [x, y].map((part, index) => [-2 - index, new Uint8Array(Buffer.from(part, "base64url"))]);
    const key = isoCBOR.encode(new Map([[1, 2], [3, -7], [-1, 1], ...point]));
    const data = this.#data(
      PRESENT | VERIFIED | WITH_KEY,
      Buffer.alloc(16),
      Buffer.from([0, 16]),
      this.rawId,
      key,
    );
    const attestation = new Map(
      Object.entries({ fmt: "none", attStmt: new Map(), authData: new Uint8Array(data) }),
    );
    return this.#reply("webauthn.create", options, origin, () => ({
      attestationObject: encode(isoCBOR.encode(attestation)),
    }));
  }

  get(options, { origin = this.origin, verified = true } = {}) {
    const data = this.#data(verified ? PRESENT | VERIFIED : PRESENT);
    return this.#reply("webauthn.get", options, origin, (clientData) => ({
      authenticatorData: encode(data),
      signature: encode(sign("sha256", Buffer.concat([data, sha256(clientData)]), this.keys.privateKey)),
    }));
  }
}
