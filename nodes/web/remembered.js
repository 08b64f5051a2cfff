/** The newest few entries of a table that outlives nodes, workflow tabs and a reload of the page. */

const MOST = 32;

export class Remembered {
  #name;

  /** @param {string} name */
  constructor(name) {
    this.#name = `fgi-matting.${name}`;
  }

  /** @returns {Map<string, any>} */
  #read() {
    return new Map(JSON.parse(sessionStorage.getItem(this.#name) ?? "[]"));
  }

  /** @param {string} key */
  get(key) {
    return this.#read().get(digest(key));
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  set(key, value) {
    const others = [...this.#read()].filter(([known]) => known !== digest(key));
    const entries = [...others, [digest(key), value]].slice(-MOST);
    sessionStorage.setItem(this.#name, JSON.stringify(entries));
  }
}

/**
 * Keys hold whole prompts. The browser's own hashes are missing on plain HTTP, so this is FNV-1a.
 * @param {string} text
 */
function digest(text) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text)) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(36);
}
