// Node cannot wait for a process that an earlier agent started, so a small shell does, and records the exit status. It
// stays outside the task's cgroups. Its child joins them and then becomes the command.
//
// Users' text reaches the shell only as arguments and values, which it never parses. Their variables come under other
// names until the last step, so that they cannot steer what runs before it.
import { type Session, startSession } from "../../system/session.js";
import type { Account } from "./account.js";
import { RELAY_NAME, RELAY_SCRIPT, SIGNALS } from "./relay.js";
import type { OutputEnds } from "./task-output.js";

export interface WrapperSpec {
  command: readonly string[];
  cwd: string;
  /** The agent's own, which is trusted, and the task's. */
  baseEnv: NodeJS.ProcessEnv;
  env: Readonly<Record<string, string>>;
  joinFiles: readonly string[];
  account: Account | undefined;
  descriptors: OutputEnds & { journal: number };
}

const SHELL = "/bin/sh";
/** What `ps` and the shell's messages call it. */
const NAME = "fairlot-task";
/** Linux passes no argument or variable of more than 128 KiB. */
const PIECES = /.{1,65536}/gs;
/** What dash or bash takes only as a number, keeps read-only or overwrites. */
const SHELLS_OWN =
  /^(?:OPT(?:IND|ERR)|E?UID|PPID|GROUPS|S?RANDOM|(?:EPOCH)?SECONDS|EPOCHREALTIME|LINENO|HISTCMD|SHLVL|SHELLOPTS|BASH\w*|_)$/;

/** The wrapper leads a new session and process group. */
export function spawnWrapper({ command, cwd, baseEnv, env, joinFiles, account, descriptors }: WrapperSpec): Session {
  const carriers = Object.entries(env).map(
    ([name, value], index) => [`FAIRLOT_ENV_${index}`, `${name}=${value}`] as const,
  );
  // `env` would take a program with = in its name for one more variable.
  const needsEnv = Object.keys(env).map((name) => SHELLS_OWN.test(name) && !command[0]?.includes("="));
  const names = carriers.map(([carrier]) => carrier);
  const { lastStep, pieces } = inPieces(
    lastStepFor(
      names.filter((_, index) => !needsEnv[index]),
      names.filter((_, index) => needsEnv[index]),
    ),
  );
  const become = account ? [...account.becomeCommand, SHELL, "-c", lastStep, NAME] : [];
  const script = scriptFor(account ? 'exec "$@"' : lastStep, joinFiles.length > 0);
  return startSession({
    argv: [
      SHELL,
      "-c",
      script,
      NAME,
      `(${RELAY_SCRIPT}) &`,
      ...descriptors.relayArguments,
      ...joinFiles,
      "--",
      ...become,
      cwd,
      ...command,
    ],
    env: { ...baseEnv, ...Object.fromEntries(carriers), ...pieces },
    descriptors: [
      undefined,
      descriptors.stdout,
      undefined,
      descriptors.journal,
      descriptors.stderr,
      ...descriptors.forRelay,
    ],
  });
}

/** Only what the shell cannot export goes through `env`, since any user can see its arguments. */
function lastStepFor(exported: string[], passed: string[]): string {
  const values = (carriers: string[]): string => carriers.map((carrier) => `"$${carrier}"`).join(" ");
  const throughEnv = passed.length > 0 ? `set -- /usr/bin/env ${values(passed)} "$@"; ` : "";
  const carriers = [...exported, ...passed].join(" ");
  return `cd "$1" || exit 126; shift; unset OLDPWD; ${throughEnv}export ${values(exported)}; unset ${carriers}; exec "$@"`;
}

/** The step names each variable, so it can be too long for one argument. It has none of the user's text. */
function inPieces(step: string): { lastStep: string; pieces: Record<string, string> } {
  const pieces = Object.fromEntries(
    (step.match(PIECES) ?? []).map((text, index) => [`FAIRLOT_ENV_STEP_${index}`, text]),
  );
  const names = Object.keys(pieces);
  return { lastStep: `eval "unset ${names.join(" ")}; $${names.join("$")}"`, pieces };
}

/**
 * The child records the wrapper's pid, which tells the agent that a SIGTERM can no longer be lost in the trap. Without
 * cgroups the wrapper ends its process group itself, unless that is in its grace period.
 *
 * Its other child waits at the gate, descriptor 8, and starts the relay if the agent dies first: see task-output.ts.
 */
function scriptFor(lastStep: string, hasCgroups: boolean): string {
  return `trap '' ${SIGNALS}
cd /
(
  exec >/dev/null 3>&- 4>&-
  read -r fairlot_line <&8 && exit
  PATH=/usr/bin:/bin:$PATH
  exec $(command -v setsid) ${SHELL} -c "$1" ${RELAY_NAME} "$2" "$3" 8>/dev/null
) &
shift 3
exec 5<&- 6<&- 7<&-
trap fairlot_stop=1 ${SIGNALS}
(
  echo "{\\"pid\\":$$}" >&3 || exit 125
  while [ "$1" != -- ]; do
    echo 0 >"$1" || { echo '{"unconfined":true}' >&3; exit 125; }
    shift
  done
  shift
  exec 3>&- 4>&- 8>&-
  ${lastStep}
) 2>&4
fairlot_status=$?
echo "{\\"exitCode\\":$fairlot_status}" >&3 || fairlot_stop=1
trap '' PIPE
echo >&8
wait
${hasCgroups ? "" : '[ -z "$fairlot_stop" ] && kill -KILL 0'}
exit $fairlot_status`;
}
