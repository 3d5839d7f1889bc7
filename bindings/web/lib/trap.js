/**
 * The message for an exception that aborted a call into WebAssembly. Rust aborts without a panic if an allocation fails.
 * @param {unknown} error
 * @param {() => string | undefined} takePanicMessage
 */
export function describeTrap(error, takePanicMessage) {
  if (!(error instanceof WebAssembly.RuntimeError)) return String(error);
  const panicMessage = takePanicMessage();
  const isOutOfMemory = panicMessage ? /capacity overflow|out of memory/.test(panicMessage) : /unreachable/i.test(error.message);
  return isOutOfMemory
    ? 'out of memory: WebAssembly has at most 4 GiB; use a smaller image or fewer maps'
    : `internal error, possibly caused by a corrupt file: ${panicMessage ?? error.message}`;
}
