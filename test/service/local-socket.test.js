// The users of the server's machine.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { failure, shellAt } from "../cli/remote-support.js";
import { canMakeAccounts, newAccount } from "../support/accounts.js";
import { cleanUp, MAIN, startServer, temporaryFolder, until } from "../support/service.js";

afterEach(cleanUp);

function shellOf({ prefix, home = "/" }, { workDir }) {
  const { start } = shellAt(workDir);
  const inHome = ["sh", "-c", 'cd "$0" && exec "$@"', home];
  return (...args) => start([], { KEY: "mine" }, [...prefix, ...inHome, process.execPath, MAIN, ...args]).ended;
}

describe.runIf(canMakeAccounts)("through the socket", () => {
  test("users are themselves without a token, also after the server was killed", async () => {
    const [ann, bob, first] = [newAccount(), newAccount(), await startServer()];
    await first.kill();
    const server = await startServer({ workDir: first.workDir });
    const [asAnn, asBob] = [shellOf(ann, server), shellOf(bob, server)];
    const submitted = await asAnn("submit", "--wait", "--id", "hers", "sh", "-c", "echo $(id -un) $KEY >made");
    expect(submitted).toEqual({ status: 0, stdout: "hers\n", stderr: "" });
    expect(readFileSync(join(ann.home, "made"), "utf8")).toBe(`${ann.name} mine\n`);
    expect(await Promise.all([asBob("logs", "hers"), asBob("token", "list")])).toEqual([
      failure(`only "${ann.name}" or an administrator`),
      failure("only an administrator"),
    ]);
    expect(await server.logged("job submitted")).toMatchObject({ user: ann.name, byTokenId: `uid:${ann.uid}` });
  });

  test("an account that cannot log in needs a token, as does a uid without an account", async () => {
    const server = await startServer({ args: ["--no-agent"] });
    const stranger = { prefix: ["setpriv", "--reuid=2010000001", "--regid=2010000001", "--clear-groups"] };
    const users = [newAccount("--shell", "/usr/sbin/nologin"), stranger];
    expect(await Promise.all(users.map((user) => shellOf(user, server)("jobs")))).toEqual([
      failure("cannot log in, so it needs a token"),
      failure("has no account, so it needs a token"),
    ]);
  });
});

test.runIf(process.platform === "linux")(
  "the socket trusts no browser, and does not excuse a wrong token",
  async () => {
    const server = await startServer({ args: ["--no-agent"] });
    const socketPath = join(server.workDir, "socket");
    const statusWith = async (headers) =>
      (await once(get({ socketPath, path: "/v1/tokens", headers, agent: false }), "response"))[0].resume().statusCode;
    const all = [{}, { origin: "null" }, { "sec-fetch-site": "cross-site" }, { authorization: "Bearer x" }];
    expect(await Promise.all(all.map(statusWith))).toEqual([200, 401, 401, 401]);
    expect([await server.stop(), existsSync(socketPath)]).toEqual([0, false]);
  },
);

test("there is no socket if the flag says so, or if its path would be too long", async () => {
  const servers = await Promise.all([
    startServer({ args: ["--no-agent", "--no-socket"] }),
    startServer({ args: ["--no-agent"], workDir: join(temporaryFolder(), "x".repeat(100)) }),
  ]);
  expect(servers.map(({ workDir }) => JSON.parse(readFileSync(join(workDir, "server.json"))).socket)).toEqual([
    undefined,
    undefined,
  ]);
});

test("serve prints its address and how to log in, and no token", async () => {
  const server = await startServer({ args: ["--no-agent"] });
  await until(() => server.stdout.includes("token create"));
  expect(server.stdout).toContain(`${server.url}/\n`);
  expect(server.stdout).toContain(`password the token in ${join(server.workDir, "token")}\n`);
  expect(server.stdout).not.toContain(server.token);
});
