// JavaScript Promise Integration, with which the blocking GPU backend waits for WebGPU. Without it, exports use the CPU.
// wasm-bindgen's own support is not used, because its modules do not load at all in a browser that lacks it.

const { Suspending, promising } = /** @type {any} */ (WebAssembly);

let resolveSuspension = () => {};

export const canSuspend = Suspending !== undefined;

/** The module imports this object itself, and no wrapper of it. */
export const suspend = canSuspend
  ? new Suspending(() => new Promise((resolve) => (resolveSuspension = () => resolve(undefined))))
  : () => {};

export function resume() {
  resolveSuspension();
}

/**
 * @param {() => void} wasmExport
 * @returns {() => unknown} A function during which `suspend` may be called.
 */
export function wrapSuspendable(wasmExport) {
  return canSuspend ? promising(wasmExport) : wasmExport;
}
