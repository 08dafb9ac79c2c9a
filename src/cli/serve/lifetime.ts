import type { Closeable } from "../../runtime/cluster/store/store.js";
import type { Log } from "../../runtime/service/log.js";

/** Starts a service, and closes it on SIGTERM or SIGINT. A signal that comes while it starts takes effect after that. */
export async function runUntilStopped<Service extends Closeable>(
  start: () => Promise<Service>,
  onHangUp: (service: Service) => unknown,
  log: Log,
): Promise<void> {
  let isStopping = false;
  const stopped = new Promise<NodeJS.Signals>((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  // The start reports its own failure, and a reload logs its own.
  process.on("SIGHUP", () => void starting.then((service) => isStopping || onHangUp(service)).catch(() => undefined));
  const starting = start();
  const service = await starting;
  const signal = await stopped;
  isStopping = true;
  log.info({ signal }, "stopping");
  await service.close();
  log.info("stopped");
}
