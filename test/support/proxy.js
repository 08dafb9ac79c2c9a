// A bad network on loopback, in front of one etcd member.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Call `close` at the end. */
export async function startProxy(target, host = "127.0.0.1") {
  const sockets = new Set();
  let isCut = false;
  let trap;

  const server = createServer((client) => {
    if (isCut) return void client.destroy();
    const member = connect(Number(new URL(target).port), "127.0.0.1");
    let isHeld = false;
    for (const socket of [client, member]) {
      sockets.add(socket.setNoDelay());
      socket.on("error", () => undefined);
      socket.on("close", () => (sockets.delete(socket), isHeld || (client.destroy(), member.destroy())));
    }
    member.on("data", (bytes) => isHeld || client.write(bytes));
    client.on("data", (bytes) => {
      if (isHeld) return;
      if (!trap || !bytes.includes(trap.text)) return void member.write(bytes);
      isHeld = true;
      trap.resolve(() => deliver(bytes, member));
      trap = undefined;
    });
  }).listen(0, host);
  await once(server, "listening");

  return {
    url: `http://${host}:${server.address().port}`,
    /** Breaks the connections, and new ones until `mend`. */
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    /** Leaves the connections that there are. */
    refuse: () => (isCut = true),
    mend: () => (isCut = false),
    /**
     * The next connection to send this text falls silent both ways. Resolves to a function that lets that one request
     * through after all, and resolves when etcd has answered it.
     */
    hold: (text) => new Promise((resolve) => (trap = { text, resolve })),
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** An answer ends with HTTP/2's trailers: an empty or short HEADERS frame with END_STREAM and END_HEADERS. */
function deliver(request, member) {
  const trailers = Buffer.from([1, 5, 0, 0]);
  return new Promise((resolve) => {
    member.on("data", (bytes) => bytes.includes(trailers) && resolve());
    member.write(request);
  });
}
