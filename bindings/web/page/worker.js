// A second instance of the studio's module, which decodes and exports.

import initializeStudio, { setRequest, takePanicMessage, takeResponse } from '../build/studio/studio.js';
import { describeTrap } from '../lib/trap.js';
import { canSuspend, wrapSuspendable } from './suspension.js';

addEventListener('message', async ({ data: { module, request } }) => {
  try {
    const exports = await initializeStudio({ module_or_path: module });
    setRequest(request, canSuspend);
    await wrapSuspendable(exports.processRequest)();
    /** @type {Uint8Array<ArrayBuffer>[]} */
    const response = takeResponse();
    postMessage({ response }, { transfer: response.map(({ buffer }) => buffer) });
  } catch (error) {
    postMessage({ failure: describeTrap(error, takePanicMessage) });
  }
});
