const ANSWER_MS = 60_000;
/** Soon enough for whoever has just mended the cause, and a sweep of refused tasks still costs few look-ups. */
const FAILURE_MS = 3000;

/** A look-up that is repeated only after a while. Those who ask at once share one, and a known answer is no promise. */
export function remembering<Key, Value>(lookUp: (key: Key) => Promise<Value>): (key: Key) => Value | Promise<Value> {
  const known = new Map<Key, { answer: Value | Promise<Value> }>();
  const start = (key: Key): { answer: Value | Promise<Value> } => {
    const pending = lookUp(key);
    const forgetAfter = (ms: number): void => void setTimeout(() => known.delete(key), ms).unref();
    known.set(key, { answer: pending });
    pending.then(
      (answer) => {
        known.set(key, { answer });
        forgetAfter(ANSWER_MS);
      },
      () => forgetAfter(FAILURE_MS),
    );
    return { answer: pending };
  };
  return (key) => (known.get(key) ?? start(key)).answer;
}
