import { z } from "zod";
import { DisplayName, Time } from "./values.ts";

export const Passkey = z
  .object({
    id: z.string(),
    label: z.string(),
    host: z.string().meta({ description: "The host name that it was made for. It works on no other." }),
    createdAt: Time,
    lastUsedAt: Time.nullable(),
  })
  .meta({ id: "Passkey" });
export type Passkey = z.infer<typeof Passkey>;

const Encoded = z.string().max(16_384);

/** What a browser's `PublicKeyCredential.toJSON()` gives, without the parts that are not checked. */
function credentialWith<Shape extends z.ZodRawShape>(response: Shape) {
  return z.object({
    id: Encoded,
    rawId: Encoded,
    type: z.literal("public-key"),
    response: z.object({ clientDataJSON: Encoded, ...response }),
  });
}

export const NewCredential = credentialWith({ attestationObject: Encoded });
export type NewCredential = z.infer<typeof NewCredential>;

export const Assertion = credentialWith({ authenticatorData: Encoded, signature: Encoded });
export type Assertion = z.infer<typeof Assertion>;

export const PasskeyInput = z.strictObject({
  label: DisplayName.default("Passkey"),
  credential: NewCredential,
});
export type PasskeyInput = z.infer<typeof PasskeyInput>;
