import { z } from "zod";
import {
  issueToken,
  listOwnCredentials,
  revokeOwnCredential,
  signOut,
  whoAmI,
} from "../../actions/credentials.ts";
import { changeMember, inviteMember, listMembers, removeMember } from "../../actions/members.ts";
import { setUp, signIn } from "../../actions/sign-in.ts";
import { listSignInLinks, newSignInLink, revokeSignInLink } from "../../actions/sign-in-links.ts";
import {
  Credential,
  Me,
  Member,
  MemberChange,
  MemberInput,
  MemberQuery,
  MemberRemoval,
  SetupInput,
  SignInInput,
  SignInLink,
  SignInLinkInput,
  SignInLinkQuery,
  TokenInput,
} from "../../contract/access.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import { endpoint, openEndpoint } from "../endpoint.ts";

const admins = "an admin (`admin`).";
const selfOrAdmin = "the member, or an admin unless it is the owner (`admin`).";
const link = { signInUrl: z.string() };
const signedIn = { member: Member, token: z.string() };

export const memberRoutes = [
  openEndpoint(
    {
      id: "setUp",
      method: "post",
      path: "/v1/setup",
      summary: "Create the owner, or recover the owner's access",
      access: "whoever has the setup token.",
      body: SetupInput,
      statuses: [201],
      reply: z.object({ ...signedIn, ...link, warnings: z.array(z.string()) }),
    },
    (visit, { body }) => setUp(visit, body),
  ),
  openEndpoint(
    {
      id: "signIn",
      method: "post",
      path: "/v1/sign-in",
      summary: "Spend a sign-in link for a token",
      access: "whoever has the link.",
      body: SignInInput,
      statuses: [201],
      reply: z.object(signedIn),
    },
    (visit, { body: { code, ...grant } }) => signIn(visit, code, { kind: "token", ...grant }),
  ),
  endpoint(
    {
      id: "inviteMember",
      method: "post",
      path: "/v1/members",
      summary: "Invite a member",
      access: admins,
      body: MemberInput,
      statuses: [201],
      reply: z.object({ member: Member, ...link }),
    },
    (context, { body }) => inviteMember(context, body),
  ),
  endpoint(
    {
      id: "listMembers",
      method: "get",
      path: "/v1/members",
      summary: "List members",
      access: "a member.",
      query: MemberQuery,
      reply: pageOf(Member),
    },
    (context, { query }) => listMembers(context, query),
  ),
  endpoint(
    {
      id: "updateMember",
      method: "patch",
      path: "/v1/members/{id}",
      summary: "Change a name, a role or the time to undo",
      access: `${selfOrAdmin} Only an admin changes a role.`,
      body: MemberChange,
      reply: Member,
    },
    (context, { params, body }) => changeMember(context, params.id, body),
  ),
  endpoint(
    {
      id: "removeMember",
      method: "delete",
      path: "/v1/members/{id}",
      summary: "Remove a member",
      access: admins,
      query: MemberRemoval,
      reply: Member,
    },
    (context, { params, query }) => removeMember(context, params.id, query),
  ),
  endpoint(
    {
      id: "createSignInLink",
      method: "post",
      path: "/v1/members/{id}/sign-in-links",
      summary: "Make a one-time sign-in link",
      access: selfOrAdmin,
      body: SignInLinkInput,
      statuses: [201],
      reply: z.object(link),
    },
    (context, { params, body }) => newSignInLink(context, params.id, body),
  ),
  endpoint(
    {
      id: "listSignInLinks",
      method: "get",
      path: "/v1/sign-in-links",
      summary: "List the invitations and other sign-in links that still work",
      access: "a member, for their own; an admin, for all (`admin`).",
      query: SignInLinkQuery,
      reply: pageOf(SignInLink),
    },
    (context, { query }) => listSignInLinks(context, query),
  ),
  endpoint(
    {
      id: "revokeSignInLink",
      method: "delete",
      path: "/v1/sign-in-links/{id}",
      summary: "Revoke a sign-in link",
      access: selfOrAdmin,
      reply: SignInLink,
    },
    (context, { params }) => revokeSignInLink(context, params.id),
  ),
  endpoint(
    { id: "getMe", method: "get", path: "/v1/me", summary: "Who is calling", access: "anyone.", reply: Me },
    whoAmI,
  ),
  endpoint(
    {
      id: "revokeCurrentCredential",
      method: "delete",
      path: "/v1/me/credential",
      summary: "Revoke the key or token of this request",
      access: "anyone.",
      reply: Credential,
    },
    signOut,
  ),
  endpoint(
    {
      id: "createToken",
      method: "post",
      path: "/v1/me/credentials",
      summary: "Make a token",
      access: "a member (`admin`).",
      body: TokenInput,
      statuses: [201],
      reply: z.object({ credential: Credential, token: z.string() }),
    },
    (context, { body }) => issueToken(context, body),
  ),
  endpoint(
    {
      id: "listCredentials",
      method: "get",
      path: "/v1/me/credentials",
      summary: "List one's own tokens and browsers",
      access: "a member.",
      query: PageQuery,
      reply: pageOf(Credential),
    },
    (context, { query }) => listOwnCredentials(context, query),
  ),
  endpoint(
    {
      id: "revokeCredential",
      method: "delete",
      path: "/v1/me/credentials/{id}",
      summary: "Revoke a token, or sign a browser out",
      access: "a member (`admin`).",
      reply: Credential,
    },
    (context, { params }) => revokeOwnCredential(context, params.id),
  ),
];
