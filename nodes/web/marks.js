/** The marks on one picture or clip, with their undo history. The JSON is described in docs/formats.md. */

const FORMAT_VERSION = 2;
const MAX_POINTS = 50000;
const HISTORY = 200;
const MOST_DIFFERENT = 0.22;

/** @typedef {"subject" | "background" | "unknown" | "erase"} Label */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {{label: Label, click: number[]}} Click */
/** @typedef {{label: Label, radius: number, path: number[]}} Stroke */
/** @typedef {{label: Label, box: number[]}} Box */
/** @typedef {(Click | Stroke | Box) & {frame?: number}} Mark */

/** @param {number} value */
export const tenths = (value) => Math.round(value * 10) / 10;

/** @param {Mark} mark */
export const frameOf = (mark) => mark.frame ?? 0;

/**
 * All the marks, with one frame's replaced. The frames keep their order, as the first starts a clip.
 * @param {Mark[]} marks
 * @param {number} frame
 * @param {Mark[]} own
 */
export function withFrame(marks, frame, own) {
  const place = marks.findIndex((mark) => frameOf(mark) === frame);
  const others = marks.filter((mark) => frameOf(mark) !== frame);
  const dated = frame ? own.map((mark) => ({ ...mark, frame })) : own;
  others.splice(place < 0 ? others.length : place, 0, ...dated);
  return others;
}

/**
 * The frames on which two lists of marks differ.
 * @param {Mark[]} before
 * @param {Mark[]} after
 */
export function changedFrames(before, after) {
  const text = (/** @type {Mark[]} */ marks, /** @type {number} */ frame) =>
    JSON.stringify(marks.filter((mark) => frameOf(mark) === frame));
  const frames = new Set([...before, ...after].map(frameOf));
  return [...frames].filter((frame) => text(before, frame) !== text(after, frame));
}

export class Marks {
  /** The stored JSON. It changes only on an edit, so showing another picture loses nothing. */
  text = "";
  /** @type {string[]} */ #past = [];
  /** @type {string[]} */ #future = [];
  /** The likeness of the picture on show. */
  #picture = "";

  /** @param {string} text */
  load(text) {
    if (text === this.text) return;
    this.text = text;
    this.#past = [];
    this.#future = [];
  }

  /** @param {string} picture The likeness of the picture that is now on show. */
  show(picture) {
    const stored = this.#stored;
    // Marks that name no picture belong to the one that they were seen on.
    if (stored && !stored.picture && this.#picture && picture !== this.#picture) {
      this.text = this.#onThisPicture;
    }
    this.#picture = picture;
  }

  /** Whether the marks were made on another picture. Then they are kept, but not shown or used. */
  get areSetAside() {
    const picture = this.#stored?.picture;
    return Boolean(picture && this.#picture && !areAlike(String(picture), this.#picture));
  }

  /** The text, if it is in a format that the editor writes. */
  get #stored() {
    try {
      const stored = JSON.parse(this.text);
      return stored.version >= 1 && stored.version <= FORMAT_VERSION ? stored : undefined;
    } catch {
      return undefined;
    }
  }

  get #onThisPicture() {
    return JSON.stringify({ ...this.#stored, version: FORMAT_VERSION, picture: this.#picture });
  }

  /**
   * The marks in pixels of a picture of this size. Throws if the text cannot be understood.
   * @param {Size} size
   * @returns {Mark[]}
   */
  on(size) {
    if (!this.text.trim() || this.areSetAside) return [];
    const stored = JSON.parse(this.text);
    if (!("version" in stored)) {
      const { positive, negative } = stored;
      return [...clicks("subject", positive, size), ...clicks("background", negative, size)];
    }
    if (!this.#stored) throw new Error("they are from a newer release");
    const factors = [size.width / stored.width, size.height / stored.height];
    const scaled = (/** @type {number[]} */ numbers) => numbers.map((n, i) => n * factors[i % 2]);
    const growth = Math.sqrt(factors[0] * factors[1]);
    return stored.marks.map((/** @type {Mark} */ mark) =>
      "click" in mark
        ? { ...mark, click: scaled(mark.click) }
        : "box" in mark
          ? { ...mark, box: scaled(mark.box) }
          : { ...mark, radius: mark.radius * growth, path: scaled(mark.path) },
    );
  }

  /**
   * Replace the marks as one step of history. Returns false if there would be too many.
   * @param {Mark[]} marks
   * @param {Size} size
   */
  set(marks, { width, height }) {
    const points = marks.reduce(
      (sum, mark) => sum + ("path" in mark ? mark.path.length / 2 : 1),
      0,
    );
    if (points > MAX_POINTS) return false;
    const stored = { version: FORMAT_VERSION, width, height, picture: this.#picture, marks };
    const brief = (/** @type {string} */ key, /** @type {unknown} */ value) =>
      typeof value === "number"
        ? Math.max(tenths(value), key === "radius" ? 0.1 : -Infinity)
        : value;
    this.#record(marks.length ? JSON.stringify(stored, brief) : "");
    return true;
  }

  clear() {
    this.#record("");
  }

  /** @param {string} text */
  #record(text) {
    if (text === this.text) return;
    this.#past = [...this.#past.slice(-HISTORY), this.text];
    this.#future = [];
    this.text = text;
  }

  get canUndo() {
    return this.#past.length > 0 || this.areSetAside;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Marks that are set aside come back first, onto this picture. */
  undo() {
    this.#step(this.areSetAside ? [this.#onThisPicture] : this.#past, this.#future);
  }

  redo() {
    this.#step(this.#future, this.#past);
  }

  /**
   * @param {string[]} from
   * @param {string[]} to
   */
  #step(from, to) {
    const text = from.pop();
    if (text === undefined) return;
    to.push(this.text);
    this.text = text;
  }
}

/**
 * Whether two likenesses are of one picture, exactly as likeness.py has it.
 * @param {string} first
 * @param {string} second
 */
function areAlike(first, second) {
  const apart = [...first].reduce((sum, digit, i) => sum + Math.abs(+digit - +second[i]), 0);
  const steps = (first + second).replaceAll("1", "").length;
  return first.length === second.length && apart <= MOST_DIFFERENT * steps;
}

/**
 * @param {Label} label
 * @param {Point[] | null | undefined} points
 * @param {Size} size
 * @returns {Click[]}
 */
function clicks(label, points, { width, height }) {
  const values = (points ?? []).flatMap(({ x, y }) => [x, y]);
  const areShares = values.every((value) => value <= 1) && values.some((value) => value % 1);
  const middle = (/** @type {number} */ value, /** @type {number} */ side) =>
    Math.floor(areShares ? value * side : value) + 0.5;
  return (points ?? []).map(({ x, y }) => ({
    label,
    click: [middle(x, width), middle(y, height)],
  }));
}
