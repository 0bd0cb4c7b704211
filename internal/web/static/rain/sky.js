// The canvas on which the envelopes fall. With reduced motion they appear in place, and stay still.
import { element, reducedMotion } from "../shared/dom.js";
import { envelopeSize, paintEnvelope } from "./sprite.js";

/**
 * @typedef {import("./schedule.js").Falling} Falling
 * @typedef {{x: number, y: number, tilt: number}} Place
 */

const { width, height } = envelopeSize;
const reach = 58; // wider than an envelope, as a finger is blunt
const labelMs = 1100;

export class Sky {
  constructor() {
    this.canvas = element("canvas", "");
    this.element = element("div", "sky", this.canvas);
    this.element.setAttribute("aria-hidden", "true");
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.sprite = paintEnvelope();
    this.seed = Math.random();
  }

  /**
   * Steps of an irrational size keep neighbours apart.
   * @param {Falling} falling
   * @returns {Place}
   */
  place({ order, progress }) {
    const { clientWidth, clientHeight } = this.canvas;
    const scatter = (/** @type {number} */ step) => (this.seed + order * step) % 1;
    const x = width + scatter(0.618034) * (clientWidth - 2 * width);
    if (reducedMotion.matches) return { x, y: clientHeight * (0.28 + 0.54 * scatter(0.414214)), tilt: 0 };
    const sway = Math.sin(progress * 5 + order * 2);
    return { x: x + 12 * sway, y: progress * (clientHeight + height) - height / 2, tilt: 0.28 * sway };
  }

  /** @param {Falling[]} falling */
  draw(falling) {
    const { canvas, pen } = this;
    const scale = Math.min(devicePixelRatio, 2);
    const size = { width: Math.round(canvas.clientWidth * scale), height: Math.round(canvas.clientHeight * scale) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    pen.resetTransform();
    pen.clearRect(0, 0, size.width, size.height);
    for (const { x, y, tilt } of falling.map((each) => this.place(each))) {
      pen.setTransform(scale, 0, 0, scale, x * scale, y * scale);
      pen.rotate(tilt);
      pen.drawImage(this.sprite, -width / 2, -height / 2, width, height);
    }
  }

  /**
   * The envelope nearest to a tap, if one is within reach.
   * @param {Falling[]} falling
   * @param {PointerEvent} tap
   */
  find(falling, tap) {
    const distance = (/** @type {Falling} */ each) => {
      const { x, y } = this.place(each);
      return Math.hypot(x - tap.offsetX, y - tap.offsetY);
    };
    return falling.filter((each) => distance(each) <= reach).sort((a, b) => distance(a) - distance(b))[0];
  }

  /**
   * Marks where an envelope was caught, and returns how to say what it held.
   * @param {Falling} caught
   * @returns {(text: string, isWin: boolean) => void}
   */
  mark(caught) {
    const { x, y } = this.place(caught);
    const mark = element("span", "mark waiting");
    mark.style.left = `${x}px`;
    mark.style.top = `${Math.min(Math.max(y, 130), this.canvas.clientHeight - height)}px`;
    this.element.append(mark);
    return (text, isWin) => {
      mark.className = isWin ? "mark win" : "mark blank";
      mark.textContent = text;
      setTimeout(() => mark.remove(), labelMs);
    };
  }
}
