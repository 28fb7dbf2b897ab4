export type Deferred<T> = PromiseWithResolvers<T>;

/** Marks a promise as one whose failure is dealt with where it is awaited, which may be much later or never. */
export function later<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** A promise to settle from outside, which may fail before anything awaits it. */
export function deferred<T = void>(): Deferred<T> {
  const parts = Promise.withResolvers<T>();
  later(parts.promise);
  return parts;
}

/** `promise`, unless the signal comes first. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
