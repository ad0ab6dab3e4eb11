import type { CredentialRule } from "./rule.ts";
import { isFiller, looksRandom } from "./values.ts";

/** Tokens that announce themselves by a prefix. */
const PREFIXED: [kind: string, pattern: RegExp, clue?: RegExp][] = [
  ["a Holdpoint key or token", /hp[abegm]_[a-z0-9]{40,}/g],
  ["a Holdpoint key or token", /hpt_[\w-]{80,}/g],
  ["a Holdpoint sign-in link", /hpl_[a-z0-9]{40,}/g],
  ["a webhook signing secret", /whsec_[A-Za-z0-9+/]{24,}={0,2}/g],
  ["a GitHub token", /gh[pousr]_[A-Za-z0-9]{30,}|ghs_\d{1,20}_[\w.-]{30,}|github_pat_\w{40,}/g],
  ["a GitLab token", /gl(?:pat|dt|rt|ptt|cbt|oas|ft|soat|agent)-[\w-]{20}[\w.-]*/g],
  ["an Anthropic API key", /sk-ant-[\w-]{32,}/g],
  ["an OpenRouter API key", /sk-or-v1-[a-f0-9]{40,}/g],
  ["an OpenAI API key", /sk-(?:proj|svcacct|admin)-[\w-]{32,}|sk-[A-Za-z0-9]{32,}/g],
  ["an xAI API key", /xai-[A-Za-z0-9]{40,}/g],
  ["a Groq API key", /gsk_[A-Za-z0-9]{40,}/g],
  ["a Perplexity API key", /pplx-[A-Za-z0-9]{40,}/g],
  ["a Replicate token", /r8_[A-Za-z0-9]{35,}/g],
  ["a Hugging Face token", /hf_[A-Za-z0-9]{34,}/g],
  ["a LangSmith API key", /lsv2_(?:pt|sk)_[a-f0-9_]{32,}/g],
  ["an AWS access key", /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])/g],
  ["a Google API key", /AIza[\w-]{35,}/g],
  ["a Google OAuth credential", /ya29\.[\w.-]{30,}|GOCSPX-[\w-]{24,}|1\/\/0[\w-]{40,}/g],
  ["a Slack token", /(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{18,}/g],
  ["a Slack webhook URL", /hooks\.slack\.com\/(?:services|workflows|triggers)\/[A-Za-z0-9/]{30,}/g],
  ["a Discord webhook URL", /discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/[\w-]{40,}/g],
  ["a Discord bot token", /[MNO][A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{27,}/g],
  ["a Telegram bot token", /(?:bot)?\d{6,12}:(?:AA[\w-]{30,}|[\w-]{35}(?![\w-]))/g],
  ["a Stripe key", /[sr]k_(?:live|test)_[A-Za-z0-9]{20,}/g],
  ["a Square token", /sq0(?:atp|csp)-[\w-]{22,}/g],
  ["a Shopify token", /shp(?:at|ca|pa|ss)_[A-Za-z0-9]{32,}/g],
  ["a SendGrid API key", /SG\.[\w-]{16,32}\.[\w-]{30,}/g],
  ["a Mailgun API key", /(?<![_-])key-[a-f0-9]{32}(?![\w-])/g],
  ["a Mailchimp API key", /[a-f0-9]{32}-us\d{1,2}(?![\w-])/g, /-us\d/],
  ["a Twilio API key", /SK[a-f0-9]{32}(?!\w)/g],
  ["an npm token", /npm_[A-Za-z0-9]{36,}/g],
  ["a PyPI token", /pypi-Ag[\w-]{50,}/g],
  ["a RubyGems API key", /rubygems_[a-f0-9]{48,}/g],
  ["a Docker Hub token", /dckr_(?:pat|oat)_[\w-]{27,}/g],
  ["a DigitalOcean token", /do[opr]_v1_[a-f0-9]{64,}/g],
  ["a Cloudflare token", /cf(?:k|ut|at)_[A-Za-z0-9]{40,}/g],
  ["a Vercel token", /vc[piark]_[A-Za-z0-9]{20,}/g],
  ["a Netlify token", /nf[pcoub]_[A-Za-z0-9]{36,}/g],
  ["a Fly.io token", /fm[12][ar]?_[A-Za-z0-9+/=]{80,}|fo1_[\w-]{43,}/g],
  ["a Heroku API key", /HRKU-[\w-]{36,}/g],
  ["a Supabase key", /sbp_[a-f0-9]{40,}|sb_secret_[\w-]{24,}/g],
  ["a PlanetScale credential", /pscale_(?:tkn|pw|oauth)_[\w-]{32,}/g],
  ["a Databricks token", /dapi[a-f0-9]{32,}/g],
  ["a Vault token", /hv[sbr]\.[\w-]{24,}/g],
  ["a Terraform Cloud token", /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}/g, /\.atlasv1\./],
  ["a Pulumi token", /pul-[a-f0-9]{40,}/g],
  ["a Doppler token", /dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}/g],
  ["a 1Password token", /ops_ey[\w+/=-]{100,}/g],
  ["an age secret key", /AGE-SECRET-KEY-1[A-Z0-9]{58,}/g],
  ["a Tailscale key", /tskey-[a-z]{2,20}-[\w-]{24,}/g],
  ["a Grafana token", /glc_[A-Za-z0-9+/=]{32,}|glsa_\w{40,}/g],
  ["a Sentry token", /sntry[su]_[\w+/=]{40,}/g],
  ["a New Relic API key", /NRAK-[A-Z0-9]{27,}/g],
  ["a Linear API key", /lin_(?:api|oauth)_[A-Za-z0-9]{32,}/g],
  ["a Notion token", /(?:ntn|secret)_[A-Za-z0-9]{43,}/g],
  ["an Atlassian token", /ATATT3[\w=-]{40,}/g],
  ["an Airtable token", /pat[A-Za-z0-9]{14}\.[a-f0-9]{64,}/g],
  ["a Figma token", /figd_[\w-]{40,}/g],
  ["a Postman API key", /PMAK-[a-f0-9-]{50,}/g],
  ["a CircleCI token", /CCIP(?:AT|RJ)_\w{40,}/g],
];

/** What may stand just before a token: anything but a letter or digit, unless that ends an escape. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal colours start with ESC.
const BEFORE_A_TOKEN = /(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2}|\u001b\[[\d;]*[mK])$/;

function standsAlone({ input, index }: RegExpExecArray): boolean {
  return BEFORE_A_TOKEN.test(input.slice(Math.max(0, index - 24), index));
}

export const providerRules: CredentialRule[] = [
  ...PREFIXED.map(([kind, pattern, clue]) => ({
    kind,
    pattern,
    clue,
    accept: (value: string, match: RegExpExecArray) => standsAlone(match) && !isFiller(value),
  })),
  {
    kind: "a JSON Web Token",
    pattern: /eyJ[\w.-]{30,}/g,
    accept: (value) =>
      /^[\w-]{10,}\.(?:e[wy][\w-]*\.[\w-]{10}|[\w-]*\.[\w-]+\.[\w-]+\.[\w-]{10})/.test(value),
  },
  {
    kind: "an Azure shared access signature",
    pattern: /[?&]sig=(?<value>[A-Za-z0-9%+/=]{40,})/g,
    accept: looksRandom,
  },
];
