// The shell that copies a task's two pipes to its files, up to a limit. It needs no agent, and has a session of its own,
// so that no signal to the task's process group ends it before the pipes are empty.
import { statfsSync } from "node:fs";

const MIB = 2 ** 20;
/** The unit of `ulimit -f`. */
const BLOCK_BYTES = 512;
const TAIL_KIB = 64;
/** For each of the two files, so that one task leaves half. */
const SHARE_OF_FREE = 1 / 4;

export const RELAY_NAME = "fairlot-output";
/** Those that a task may send to its process group, or a system to all at its end. */
export const SIGNALS = "HUP INT QUIT TERM USR1 USR2 ALRM PIPE";

/** For each stream of a task that starts now, in whole MiB. */
export function outputLimitOf(maxOutputMiB: number, folder: string): number {
  if (maxOutputMiB === Infinity) return maxOutputMiB;
  const { bavail, bsize } = statfsSync(folder);
  return Math.max(1, Math.min(maxOutputMiB, Math.floor((SHARE_OF_FREE * bavail * bsize) / MIB)));
}

export function relayArguments(folder: string, limitMiB: number): string[] {
  return [folder, limitMiB === Infinity ? "" : String(limitMiB)];
}

/**
 * It reads descriptors 5 and 6, and holds the lock in 7 until it ends. A line on 8 says that it has taken over.
 * `cat` fails at the limit, which the kernel keeps, or on a full disk. In either case the task goes on.
 */
export const RELAY_SCRIPT = `trap '' ${SIGNALS} XFSZ
echo >&8
exec 8>&-
cd "$1" || exit
mib=$2 PATH=/usr/bin:/bin:$PATH
export LC_ALL=C
copy() {
  [ -z "$mib" ] || ulimit -S -f $((mib * ${MIB / BLOCK_BYTES}))
  until cat; do
    [ $? = 127 ] && return
    if [ -n "$mib" ] && [ $(wc -c <$1) -ge $((mib * ${MIB})) ]; then
      ulimit -S -f "$(ulimit -H -f)"
      printf '\\n{"outputLimitMiB":%s}\\n' $mib >>journal
      printf '\\n[fairlot: %s has reached its limit of %s MiB. The rest is dropped, but for at most its last ${TAIL_KIB} KiB.]\\n' $1 $mib
      tail -c ${TAIL_KIB * 1024}
      return
    fi
    [ -n "$noted" ] || { printf '\\n{"outputLost":true}\\n' >>journal && noted=1; }
    until printf '\\n[fairlot: some output is lost here, since it could not be written to the disk.]\\n'; do
      [ $(head -c 65536 | wc -c) -gt 0 ] || return
    done
  done
}
copy stderr <&6 >>stderr 5<&- &
copy stdout <&5 >>stdout 6<&-
wait`;
