import { checkId, checkList, compareText, firstRepeated, show } from "../checks.js";
import { checkConstraints } from "../common/constraints.js";
import type { Losses } from "../common/types.js";
import { FairlotError } from "../errors.js";
import { type Check, arrayOf, checkValues, objectOf, oneOf } from "../fields.js";
import type { AgentSelector } from "../kernel/agent-selector.js";
import type { Outcome } from "../kernel/channel.js";
import { Capability as Bit, NONE, Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { writeKey } from "../kernel/symbols.js";
import type { Quantities } from "../resources/bundle.js";
import { checkRole } from "../resources/role.js";
import type { AllocatorLink } from "./link.js";
import { checkFloor } from "./settings.js";
import { expectOk } from "../common/status.js";
import type { Capability } from "./types.js";

const CAPABILITY_BITS: Record<Capability, Bit> = {
  GPU_RESOURCES: Bit.Gpus,
  REVOCABLE_RESOURCES: Bit.Revocable,
  SHARED_RESOURCES: Bit.Shared,
  RESERVATION_REFINEMENT: Bit.Refinement,
};
const CAPABILITIES = Object.keys(CAPABILITY_BITS) as Capability[];

/** What a framework asks of one role. */
interface Terms {
  role: string;
  suppressed: boolean;
  selector?: AgentSelector;
  floor?: Quantities[] | undefined;
}

interface Description {
  id: string;
  capabilities: number;
  roles: Terms[];
}

export interface FrameworkRow {
  id: string;
  active: boolean;
  capabilities: Capability[];
  /** The roles that it takes part in, which it need not be subscribed to. */
  roles: (Terms & { subscribed: boolean; selector: AgentSelector; grants: number })[];
}

export function capabilitiesIn(bits: number): Capability[] {
  return CAPABILITIES.filter((capability) => (bits & CAPABILITY_BITS[capability]) !== 0);
}

function checkRoles(what: string, value: unknown): string[] {
  const roles = checkList(what, value, checkRole);
  const repeated = firstRepeated(roles);
  if (repeated === undefined) return roles;
  const path = [roles.lastIndexOf(repeated)];
  throw new FairlotError("INVALID_ROLE", `${what} has ${repeated} twice; list it once`, { path });
}

function byRole<T>(check: (value: unknown) => T): Check<Map<string, T>> {
  return (what, value) =>
    new Map(Object.entries(checkValues(`a framework's ${what}`, value, (_, item) => check(item))));
}

const checkFramework = objectOf({
  id: { check: checkId, what: "a framework's id", required: true },
  roles: { check: checkRoles, required: true },
  capabilities: { check: arrayOf("a capability", oneOf(CAPABILITIES)), default: [] },
  suppressedRoles: checkRoles,
  minAllocatable: byRole(checkFloor),
  constraints: byRole(checkConstraints),
});

function checkDescription(spec: unknown): Description {
  const { id, capabilities, suppressedRoles, minAllocatable, constraints, ...fields } = checkFramework(
    "a framework",
    spec,
  );
  const roles = fields.roles.map((role): Terms => ({ role, suppressed: false }));
  let termsByRole: Map<string, Terms> | undefined;
  const termsOf = (role: string, field: string, key: string | number = role): Terms => {
    const terms = (termsByRole ??= new Map(roles.map((each) => [each.role, each]))).get(role);
    if (terms) return terms;
    const message = `${field} names ${show(role)}, which is not among the roles of ${show(id)}`;
    throw new FairlotError("INVALID_ROLE", message, { path: [field, key] });
  };
  suppressedRoles?.forEach((role, index) => (termsOf(role, "suppressedRoles", index).suppressed = true));
  minAllocatable?.forEach((floor, role) => (termsOf(role, "minAllocatable").floor = floor));
  constraints?.forEach((selector, role) => (termsOf(role, "constraints").selector = selector));
  return { id, roles, capabilities: capabilities.reduce((bits, name) => bits | CAPABILITY_BITS[name], 0) };
}

function endWithDescription(link: AllocatorLink, { capabilities, roles }: Description): void {
  const { symbols } = link;
  const writer = link.channel.commands.push(capabilities).push(roles.length);
  for (const { role, suppressed, selector, floor } of roles) {
    writer.push(symbols.role(role).id).flag(suppressed).push(symbols.selector(selector).id);
    writer.flag(floor !== undefined);
    if (floor) link.writeFloor(floor);
  }
  writer.end();
}

export function addFramework(link: AllocatorLink, spec: unknown): Outcome<void> {
  const description = checkDescription(spec);
  const frameworkId = description.id;
  const slot = link.frameworks.claim(frameworkId);
  writeKey(link.begin(Op.AddFramework).push(slot), frameworkId);
  endWithDescription(link, description);
  return link.channel.call((results) => expectOk(link, results, { frameworkId }, () => link.frameworks.unclaim(slot)));
}

/** Sends a command whose first argument is the framework; `end` writes the others. */
function command<T>(
  link: AllocatorLink,
  op: Op,
  id: unknown,
  read: (results: Results, slot: number) => T,
  end = (): void => link.channel.commands.end(),
): Outcome<T> {
  const frameworkId = checkId("a framework's id", id);
  const slot = link.frameworks.find(frameworkId);
  link.begin(op).push(slot);
  end();
  return link.channel.call((results) => {
    expectOk(link, results, { frameworkId });
    return read(results, slot);
  });
}

export function updateFramework(link: AllocatorLink, spec: unknown): Outcome<Losses> {
  const description = checkDescription(spec);
  const end = (): void => endWithDescription(link, description);
  return command(link, Op.UpdateFramework, description.id, (results) => link.readLosses(results), end);
}

export function removeFramework(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return command(link, Op.RemoveFramework, id, (results, slot) => {
    link.frameworks.unclaim(slot);
    return link.readLosses(results);
  });
}

export function deactivateFramework(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return command(link, Op.DeactivateFramework, id, (results) => link.readLosses(results));
}

export function activateFramework(link: AllocatorLink, id: unknown): Outcome<void> {
  return command(link, Op.ActivateFramework, id, () => undefined);
}

function commandOnRoles(link: AllocatorLink, op: Op, id: unknown, roles: unknown): Outcome<void> {
  const ids = roles === undefined ? undefined : checkRoles("roles", roles).map((role) => link.symbols.role(role).id);
  const { commands } = link.channel;
  const end = (): void => (ids ? commands.list(ids) : commands.push(NONE)).end();
  return command(link, op, id, () => undefined, end);
}

export function suppress(link: AllocatorLink, id: unknown, roles: unknown): Outcome<void> {
  return commandOnRoles(link, Op.Suppress, id, roles);
}

export function revive(link: AllocatorLink, id: unknown, roles: unknown): Outcome<void> {
  return commandOnRoles(link, Op.Revive, id, roles);
}

/** The result of ListFrameworks, in the order of names. */
export function readFrameworks(link: AllocatorLink, results: Results): FrameworkRow[] {
  const readRole = (): FrameworkRow["roles"][number] => ({
    role: link.readRole(results),
    subscribed: results.flag(),
    suppressed: results.flag(),
    selector: link.symbols.selectors.valueOf(results.next()),
    grants: results.next(),
    floor: results.flag() ? link.readFloor(results) : undefined,
  });
  const rows = results.list(() => ({
    id: link.frameworks.idAt(results.next()),
    active: results.flag(),
    capabilities: capabilitiesIn(results.next()),
    roles: results.list(readRole).sort((a, b) => compareText(a.role, b.role)),
  }));
  return rows.sort((a, b) => compareText(a.id, b.id));
}
