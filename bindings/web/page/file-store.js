// The files that the user has dropped, pasted or picked. They stay in this tab's memory.

/** A file and its decoded image must fit in the 4 GiB of a WebAssembly instance. */
const MAX_FILE_BYTES = 2 ** 30;

export class FileStore {
  /** @type {Map<string, Uint8Array | Error>} */
  #contents = new Map();

  /** @param {(paths: string[]) => void} receivePaths Called after each drop or paste. */
  listen(receivePaths) {
    const addTransfer = async (/** @type {DataTransfer | null} */ transfer) =>
      receivePaths(await this.#addFiles(transfer?.files ?? []));
    // The capture phase precedes egui's handlers, which stop propagation.
    addEventListener('drop', (event) => addTransfer(event.dataTransfer), { capture: true });
    addEventListener('paste', (event) => addTransfer(event.clipboardData), { capture: true });
  }

  /**
   * Shows the browser's file dialog.
   * @param {boolean} multiple
   * @returns {Promise<string[]>} Empty if it was cancelled.
   */
  pickFiles(multiple) {
    const input = Object.assign(document.createElement('input'), { type: 'file', multiple, hidden: true });
    // Safari sends no events to a detached input.
    document.body.append(input);
    return new Promise((resolve) => {
      input.onchange = () => resolve(this.#addFiles(input.files ?? []));
      input.oncancel = () => resolve([]);
      input.showPicker();
    }).finally(() => input.remove());
  }

  /**
   * Throws if the file could not be read.
   * @param {string} path
   * @returns {Uint8Array | undefined} `undefined`: there is no such file.
   */
  readFile(path) {
    const content = this.#contents.get(path);
    if (content instanceof Error) throw content;
    return content;
  }

  /**
   * @param {string} path
   * @param {Uint8Array} bytes
   */
  writeFile(path, bytes) {
    this.#contents.set(path, bytes);
  }

  /**
   * Reads each file at once, because a browser cannot read one that has changed on disk since it was chosen.
   * @param {Iterable<File>} fileList
   */
  async #addFiles(fileList) {
    const files = [...fileList];
    const contents = await Promise.all(files.map(readContent));
    return files.map(({ name }, index) => {
      // Another file with the same name, such as a second paste, must not replace one that is open.
      let path = name;
      for (let number = 2; this.#holdsOtherContent(path, contents[index]); number++) path = `${number}/${name}`;
      this.#contents.set(path, contents[index]);
      return path;
    });
  }

  /**
   * @param {string} path
   * @param {Uint8Array | Error} content
   */
  #holdsOtherContent(path, content) {
    const stored = this.#contents.get(path);
    if (!(stored instanceof Uint8Array)) return false;
    return content instanceof Error || stored.length !== content.length || stored.some((byte, index) => byte !== content[index]);
  }
}

/** @param {File} file */
async function readContent(file) {
  if (file.size > MAX_FILE_BYTES) {
    return new Error(`file size of ${file.size} bytes exceeds the browser's limit of 1 GiB; use the desktop program`);
  }
  return file.arrayBuffer().then(
    (buffer) => new Uint8Array(buffer),
    () => new Error('cannot read it; expected a readable file, not a directory'),
  );
}
