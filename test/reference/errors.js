/** Refuses a call or an operation with one of the package's error codes. */
export function fail(code, message) {
  throw Object.assign(new Error(message), { code });
}

export function checkId(id) {
  if (typeof id !== "string" || id === "") fail("INVALID_ARGUMENT", `${id} is not an id`);
}

export function checkKeys(object, allowed) {
  if (typeof object !== "object" || object === null) fail("INVALID_ARGUMENT", `${object} is not an object`);
  const unknown = Object.keys(object).find((key) => !allowed.includes(key));
  if (unknown !== undefined) fail("INVALID_ARGUMENT", `unknown key ${unknown}`);
}
