import { expect, onTestFinished, test, vi } from "vitest";
import { Interruption } from "../../dist/cli/signals.js";

test("only a Ctrl-C that is no echo of the first signal shows impatience", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const listen = vi.spyOn(process, "on").mockReturnThis();
  const onImpatience = vi.fn();
  const interruption = new Interruption(onImpatience);
  const listeners = new Map(listen.mock.calls);
  listen.mockRestore();
  onTestFinished(() => void vi.useRealTimers());
  const send = (...signals) => signals.forEach((signal) => listeners.get(signal)(signal));

  send("SIGINT", "SIGINT");
  vi.advanceTimersByTime(1000);
  send("SIGTERM", "SIGHUP");
  expect(onImpatience).not.toHaveBeenCalled();
  send("SIGINT");
  expect([onImpatience.mock.calls.length, interruption.status]).toEqual([1, 130]);
});
