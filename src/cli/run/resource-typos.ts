import { InputError, type Place, quote } from "../../files/input-error.js";
import { asResource } from "../../files/machine-columns.js";
import { columnKey } from "../../files/table-header.js";
import { Resources, type ResourcesInput } from "../../index.js";

const NO_NAMES = { resources: [], attributes: [] };

/** A machine has only the usual resources and those that its file states, so these typos could never be placed. */
export function refuseResourceTypos(wanted: ResourcesInput, stated: Resources, place: () => Place): void {
  const resources = Resources.parse(wanted);
  for (const name of Object.keys(resources.quantities())) {
    const meant = asResource({ index: 0, title: name, key: columnKey(name) }, NO_NAMES)?.name ?? name;
    if (meant !== name && stated.get(name) === 0) {
      throw new InputError(place(), `the machine has no resource ${quote(name)}; did you mean ${meant}?`);
    }
  }
}
