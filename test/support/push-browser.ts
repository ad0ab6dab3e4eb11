const { subtle } = crypto;
const base64url = (bytes) => Buffer.from(bytes).toString("base64url");

async function hkdf(secret, salt, info, bytes) {
  const key = await subtle.importKey("raw", secret, "HKDF", false, ["deriveBits"]);
  return subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt, info: Buffer.from(info) }, key, bytes * 8);
}

/** A browser's side of Web Push (RFC 8291), written apart from the library that encrypts. */
export async function pushBrowser(endpoint) {
  const curve = { name: "ECDH", namedCurve: "P-256" };
  const pair = await subtle.generateKey(curve, true, ["deriveBits"]);
  const ownPoint = Buffer.from(await subtle.exportKey("raw", pair.publicKey));
  const auth = crypto.getRandomValues(new Uint8Array(16));

  async function decrypt(body) {
    const bytes = Buffer.from(body);
    const [salt, senderPoint, record] = [bytes.subarray(0, 16), bytes.subarray(21, 86), bytes.subarray(86)];
    const sender = await subtle.importKey("raw", senderPoint, curve, false, []);
    const shared = await subtle.deriveBits({ name: "ECDH", public: sender }, pair.privateKey, 256);
    const material = await hkdf(
      shared,
      auth,
      Buffer.concat([Buffer.from("WebPush: info\0"), ownPoint, senderPoint]),
      32,
    );
    const key = await subtle.importKey(
      "raw",
      await hkdf(material, salt, "Content-Encoding: aes128gcm\0", 16),
      "AES-GCM",
      false,
      ["decrypt"],
    );
    const iv = await hkdf(material, salt, "Content-Encoding: nonce\0", 12);
    const padded = Buffer.from(await subtle.decrypt({ name: "AES-GCM", iv }, key, record));
    return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
  }

  const keys = { p256dh: base64url(ownPoint), auth: base64url(auth) };
  return { subscription: { endpoint, expirationTime: null, keys }, decrypt };
}

/** The claims of a push's `Authorization` header, if that public key signed them (RFC 8292). */
export async function vapidClaims(authorization, publicKey) {
  const [, signed, claims, signature] = /^vapid t=([^.]+\.([^.]+))\.([^,]+), k=/.exec(authorization);
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const key = await subtle.importKey("raw", Buffer.from(publicKey, "base64url"), algorithm, false, [
    "verify",
  ]);
  const genuine = await subtle.verify(
    algorithm,
    key,
    Buffer.from(signature, "base64url"),
    Buffer.from(signed),
  );
  return genuine ? JSON.parse(Buffer.from(claims, "base64url").toString()) : null;
}
