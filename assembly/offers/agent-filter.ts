import { KindFlag, LANES } from "../../src/engine/kernel/constants";
import { List } from "../collections/list";
import { Ranked } from "../fairness/ranked";
import { sumUpFrom } from "../fairness/ranking";
import { Bundle } from "../resources/bundle";
import { Quantities } from "../resources/quantities";
import {
  ALL_AGENTS,
  ANYONE,
  EVERY_COHORT,
  GPU_AGENTS,
  LANE_BITS,
  ORDINARY_AGENTS,
  RESERVATION,
  REVOCABLE,
  STIRRED,
  TAIL_SCRAPS,
  appetiteOf,
  extraBits,
  nameBits,
} from "./appetite";
import { Stage, surplus } from "./candidate";
import { OfferAgent } from "./offer-agent";
import { Role, lowestFloors, roles } from "./role";
import { sieve } from "./sieve";

const amounts = new Quantities();
const marked = new List<Role>();

/** The appetite that someone must have to get anything from the agent being visited. */
export class AgentFilter {
  bits: v128 = i32x4.splat(0);
  private agents: u32 = ORDINARY_AGENTS;
  private freeNames: u32 = 0;
  private cohorts: u32 = EVERY_COHORT;
  private cohortsAtRoot: u32 = EVERY_COHORT;

  /** Call at the start of a visit. Only the stirred are tried on a sleeping agent, unless the sieve is of more use. */
  @inline
  begin(stage: Stage, agent: OfferAgent, isAsleep: bool): void {
    this.cohorts = sieve.isInUse ? 1 << agent.cohort : EVERY_COHORT;
    this.cohortsAtRoot = isAsleep && !sieve.isInUse ? STIRRED : this.cohorts;
    this.aim(stage, agent);
  }

  /** Call after each grant. */
  @inline
  aim(stage: Stage, agent: OfferAgent): void {
    const free = agent.free;
    this.agents = ORDINARY_AGENTS;
    if (agent.isKeptForGpuFrameworks) this.agents = GPU_AGENTS;
    amounts.setToBundle(free, KindFlag.Plain);
    let owed = ANYONE;
    this.freeNames = 0;
    if (stage === Stage.Guarantees) owed = this.freeNames = nameBits(amounts);
    else amounts.lowerLanes(surplus);
    let fit = lowestFloors.reachedBy(amounts);
    if (free.size !== 0) fit |= fitOfTail(free);
    this.bits = appetiteOf(owed * this.agents, fit * this.agents, agent.attributes.admitterGroups, this.cohortsAtRoot);
  }

  /** What a role passes on to everyone below it: its unmet guarantee, its reservation on this agent, and being stirred. */
  @inline
  openedBy(role: Role): v128 {
    const anyone = ANYONE * this.agents;
    const owed = select(anyone, 0, (this.freeNames & role.owedNames) !== 0);
    if (!role.hasReservationHere && !role.isStirred) return i32x4.replace_lane(i32x4.splat(0), 0, owed);
    return extraBits(owed, select(anyone, 0, role.hasReservationHere), select(this.cohorts, 0, role.isStirred));
  }

  /** Leads the walk to the roles that have a reservation here, whatever their limits. */
  @inline
  markReservations(free: Bundle): void {
    if (!free.mayHave(KindFlag.Reserved)) return;
    for (let i = 0; i < free.size; i++) {
      const role = roles.find(free.at(i).kind.role);
      if (role === null || role.parent === null || role.hasReservationHere) continue;
      marked.push(role);
      mark(role, true);
    }
  }

  @inline
  unmarkReservations(): void {
    while (marked.length > 0) mark(marked.pop(), false);
  }
}

/** The ways to a floor that the tail opens and quota cannot close. Only the lanes' names count towards one. */
function fitOfTail(free: Bundle): u32 {
  let bits: u32 = 0;
  for (let i = 0; i < free.size; i++) {
    const kind = free.at(i).kind;
    if (kind.name >= LANES) continue;
    if (kind.is(KindFlag.Reserved)) bits |= RESERVATION;
    else if (kind.is(KindFlag.Revocable)) bits |= REVOCABLE;
    else if (!kind.is(KindFlag.Scalar)) bits |= ANYONE;
  }
  if (bits === 0) return TAIL_SCRAPS;
  amounts.setToBundle(free);
  return (lowestFloors.reachedBy(amounts) & LANE_BITS) === 0 ? TAIL_SCRAPS : TAIL_SCRAPS | bits;
}

function mark(role: Role, isReserved: bool): void {
  const bits = extraBits(0, RESERVATION * ALL_AGENTS);
  role.hasReservationHere = isReserved;
  for (let node = changetype<Ranked>(role); node.parent !== null; node = node.parent!) {
    node.appetite = isReserved ? v128.or(node.appetite, bits) : v128.andnot(node.appetite, bits);
    sumUpFrom(node);
  }
}
