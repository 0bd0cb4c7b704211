// The envelope is painted once, and then only copied.

export const envelopeSize = { width: 60, height: 80 };

export function paintEnvelope() {
  const { width, height } = envelopeSize;
  const scale = 3;
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /**
   * @param {string} path as in SVG
   * @param {string | CanvasGradient} colour
   */
  const fill = (path, colour) => {
    pen.fillStyle = colour;
    pen.fill(new Path2D(path));
  };
  pen.scale(scale, scale);
  const body = pen.createLinearGradient(0, 20, 0, height);
  body.addColorStop(0, "#d3261c");
  body.addColorStop(1, "#f0402f");
  fill("M8 0h44q8 0 8 8v64q0 8-8 8H8q-8 0-8-8V8q0-8 8-8z", body);
  fill("M0 20h60v5q-30 22-60 0z", "#eab765");
  fill("M8 0h44q8 0 8 8v15.5q-30 22-60 0V8q0-8 8-8z", "#ff5a44");
  fill("M30 23a12 12 0 1 0 0 24a12 12 0 1 0 0-24z", "#ffdf9a");
  fill("M26.5 31.5h7v7h-7z", "#d3261c");
  return canvas;
}
