// Offers files as downloads. Browsers block all but the first of a burst, so several become one ZIP archive.

import { downloadZip } from 'client-zip';

/** Files that are added less than this long apart belong to one action. */
const BATCH_INTERVAL_MS = 300;
/** The browser reads an object URL some time after the click. */
const URL_LIFETIME_MS = 60_000;

export class DownloadQueue {
  /** @type {Map<string, Blob>} */
  #files = new Map();
  #timer = 0;
  #isProducerBusy;

  /** @param {() => boolean} isProducerBusy Whether more files are being generated. */
  constructor(isProducerBusy) {
    this.#isProducerBusy = isProducerBusy;
  }

  /**
   * @param {string} path
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  addFile(path, bytes) {
    this.#files.set(path, new Blob([bytes], { type: 'application/octet-stream' }));
    this.#scheduleFlush();
  }

  #scheduleFlush() {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => (this.#isProducerBusy() ? this.#scheduleFlush() : this.#flush()), BATCH_INTERVAL_MS);
  }

  async #flush() {
    const files = [...this.#files].map(([name, input]) => ({ name, input }));
    this.#files.clear();
    const firstName = files[0].name.replace(/.*\//, '');
    const isSingle = files.length === 1;
    const href = URL.createObjectURL(isSingle ? files[0].input : await downloadZip(files).blob());
    // `wall_normal.png` is the first file of `wall.zip`.
    const download = isSingle ? firstName : `${firstName.replace(/(_[^_]*)?\.[^.]*$/, '') || 'maps'}.zip`;
    Object.assign(document.createElement('a'), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
  }
}
