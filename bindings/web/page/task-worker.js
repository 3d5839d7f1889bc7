// Runs the studio's tasks one at a time in a worker, where they can neither freeze nor crash the page.

export class TaskWorker {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<unknown>} */
  #lastTask = Promise.resolve();
  #pendingCount = 0;
  #module;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  get isBusy() {
    return this.#pendingCount > 0;
  }

  /**
   * @param {Uint8Array[]} request
   * @returns {Promise<Uint8Array[]>}
   */
  runTask(request) {
    this.#pendingCount++;
    const task = this.#lastTask.then(() => this.#postRequest(request));
    this.#lastTask = task.catch(() => this.#terminate()).finally(() => this.#pendingCount--);
    return task;
  }

  /**
   * @param {Uint8Array[]} request
   * @returns {Promise<Uint8Array[]>}
   */
  #postRequest(request) {
    const worker = (this.#worker ??= new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }));
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => (data.failure ? reject(new Error(data.failure)) : resolve(data.response));
      worker.onerror = (event) => reject(new Error(event.message ?? 'cannot load the worker script'));
      worker.postMessage({ module: this.#module, request });
    });
  }

  /** An instance that has trapped is in an undefined state, so the next task starts a new worker. */
  #terminate() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
