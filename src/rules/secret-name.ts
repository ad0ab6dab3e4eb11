/** Families of variables that tell a loader, a shell, a runtime or a tool what to run or whom to trust. */
const FAMILIES = `LD_ _RLD LDR_ DYLD_ GLIBC_ MALLOC_ LC_ XDG_ BASH_ SSH_ SUDO_ SYSTEMD_ NODE_ BUN_ DENO_
  NPM_CONFIG_ PNPM_ YARN_ COREPACK_ ELECTRON_ PYTHON PIP_ UV_ CONDA_ PERL5 PERL_ PERLLIB PERLIO RUBYOPT RUBYLIB GEM_ BUNDLE_ LUA_
  PHP_ JAVA_ _JAVA_ JDK_ DOTNET_ COMPLUS_ CORECLR_ COR_ CARGO_ RUSTC RUSTUP_ CGO_ OPENSSL_ SSL_CERT_`.split(
  /\s+/,
);

/** A member of such a family that only holds a credential, such as NODE_AUTH_TOKEN. */
const HOLDS_A_CREDENTIAL =
  /_(?:TOKEN|PASSWORD|PASSPHRASE|SECRET|(?:API|PRIVATE|DEPLOY|ACCESS)_KEY)$|^SSH_KEY$/;

/** Families with no exception: Holdpoint's own settings, and those that loaders, shells and git read. */
const CLOSED_FAMILIES = /^(?:HOLDPOINT_|LD_|DYLD_|BASH_FUNC_|GIT_)/;

const ENDINGS = /(?:^|_)PROXY$|_CA_BUNDLE$|_CA_CERTS$|ASKPASS$|_PRELOAD$|(?:^|_)(?:PAGER|EDITOR)$/;

const NAMES = new Set(
  `_ PATH PATHEXT CDPATH FPATH MANPATH LIBPATH SHLIB_PATH LIBRARY_PATH CPATH CLASSPATH GCONV_PATH LOCPATH NLSPATH
  PSMODULEPATH PKG_CONFIG_PATH HOME USER LOGNAME USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT WINDIR COMSPEC PWD
  OLDPWD TMP TEMP TMPDIR SHELL SHELLOPTS BASHOPTS ENV IFS PS0 PS1 PS2 PS3 PS4 PROMPT_COMMAND GLOBIGNORE HISTFILE
  ZDOTDIR INPUTRC TERM TERMINFO TERMCAP LANG LANGUAGE TZ TZDIR DISPLAY VISUAL BROWSER MANPAGER VIMINIT EXINIT
  HOSTALIASES LOCALDOMAIN RES_OPTIONS SSLKEYLOGFILE CURL_HOME WGETRC NETRC GNUPGHOME VIRTUAL_ENV PHPRC R_PROFILE
  R_PROFILE_USER CC CXX CPP LD AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS MAKEFILES RUSTFLAGS GOFLAGS GOPATH
  GOROOT GOPROXY GOENV GOTOOLCHAIN GODEBUG MAVEN_OPTS GRADLE_OPTS TAR_OPTIONS RSYNC_RSH DOCKER_HOST DOCKER_CONFIG
  KUBECONFIG AWS_CONFIG_FILE GITHUB_ENV GITHUB_PATH ANTHROPIC_BASE_URL OPENAI_BASE_URL CLAUDE_CONFIG_DIR
  CODEX_HOME LESS LESSOPEN LESSCLOSE`.split(/\s+/),
);

/** Why a secret cannot be handed to a run under this name, or null if it can. */
export function secretNameFault(name: string): string | null {
  if (!/^[A-Za-z_][A-Za-z0-9_]*$/.test(name)) {
    return "Must be an environment variable's name, such as STRIPE_API_KEY: letters, digits and underscores, not starting with a digit.";
  }
  // Windows ignores the case of a name, and many programs read http_proxy in either.
  if (!changesHowProgramsRun(name.toUpperCase())) return null;
  return "This variable changes how programs run, so it cannot hold a secret. Choose a name such as STRIPE_API_KEY.";
}

function changesHowProgramsRun(name: string): boolean {
  if (NAMES.has(name) || name === "__PROTO__" || CLOSED_FAMILIES.test(name) || ENDINGS.test(name))
    return true;
  return FAMILIES.some((family) => name.startsWith(family)) && !HOLDS_A_CREDENTIAL.test(name);
}
