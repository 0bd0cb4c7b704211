import uPlot from "../vendor/uplot.js";
import { dateTime } from "./format.js";
import { session } from "./session.js";
import { html, useLayoutEffect, useRef, useState } from "./view.js";

/**
 * @typedef {object} ChartProps
 * @property {string} label
 * @property {number[]} times in milliseconds, rising
 * @property {{ label: string, values: (number | null)[] }[]} lines one or two
 * @property {(value: number) => string} format
 * @property {number} [minSpanMs] the least time that the chart covers, up to its last point
 * @property {number} [minTop] the least height of the scale
 */

const height = 168;
const dayMs = 86_400_000;
const lineColours = ["#c9271e", "#c58a1b"];
const timeStepsMs = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 43_200, ...[1, 2, 7, 15, 30, 90, 365].map((days) => days * 86_400)].map((seconds) => seconds * 1000);
const wholeSteps = Array.from({ length: 17 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();

/** @param {number} stepMs @returns {[number, number]} the part of a dateTime that tells ticks apart */
function tickPart(stepMs) {
  if (stepMs >= dayMs) return [5, 10];
  if (stepMs >= dayMs / 8) return [5, 16];
  return stepMs >= 60_000 ? [11, 16] : [11, 19];
}

/** A value between two gaps has no line to show it. @param {uPlot} chart @param {number} series */
function lonePoints(chart, series) {
  const known = (/** @type {number} */ i) => typeof chart.data[series]?.[i] === "number";
  return Array.from(chart.data[0], (_, i) => i).filter((i) => known(i) && !known(i - 1) && !known(i + 1));
}

/** @param {{ current: ChartProps }} props @param {(index: number | null) => void} onPoint @returns {uPlot.Options} */
function chartOptions(props, onPoint) {
  const axis = { stroke: "#6d605c", font: "11px system-ui, sans-serif", ticks: { show: false } };
  return {
    width: 300,
    height,
    ms: 1,
    padding: [8, 24, 0, 0],
    tzDate: (time) => uPlot.tzDate(new Date(time), session.get().time_zone),
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false } },
    hooks: { setCursor: [(chart) => onPoint(chart.cursor.idx ?? null)] },
    scales: {
      x: { range: ({ data: [times] }) => [Math.min(times[0] ?? 0, (times[times.length - 1] ?? 0) - (props.current.minSpanMs ?? 5000)), times[times.length - 1] ?? 0] },
      y: { range: (_, _min, max) => [0, Math.max((max ?? 0) * 1.1, props.current.minTop ?? 4)] },
    },
    axes: [
      { ...axis, size: 28, gap: 10, space: 80, incrs: timeStepsMs, grid: { show: false }, values: (_, ticks, _axis, _space, step) => ticks.map((tick) => dateTime(tick).slice(...tickPart(step))) },
      {
        ...axis,
        incrs: wholeSteps,
        space: 24,
        grid: { stroke: "#f1eae5", width: 1 },
        size: (_, labels) => 16 + 6.5 * Math.max(3, ...(labels ?? []).map((label) => label.length)),
        values: (_, ticks) => ticks.map(props.current.format),
      },
    ],
    series: [{}, ...props.current.lines.map((_, i) => ({ stroke: `${lineColours[i]}`, fill: `${lineColours[i]}14`, width: 2, points: { show: false, filter: lonePoints, size: 6, fill: `${lineColours[i]}` } }))],
  };
}

/** Lines over time. The legend gives the values under the pointer, or else the latest. @param {ChartProps} props */
export function TimeChart(props) {
  const { label, times, lines, format } = props;
  const latest = useRef(props);
  latest.current = props;
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const chart = useRef(/** @type {uPlot | null} */ (null));
  const [pointed, setPointed] = useState(/** @type {number | null} */ (null));
  /** @type {uPlot.AlignedData} */
  const data = [times, ...lines.map((line) => line.values)];
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (frame.current);
    const plot = new uPlot(chartOptions(latest, setPointed), data, element);
    const observer = new ResizeObserver(() => element.clientWidth && plot.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    chart.current = plot;
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, []);
  useLayoutEffect(() => chart.current?.setData(data), [times]);
  const index = Math.min(pointed ?? Infinity, times.length - 1);
  const shown = (/** @type {number | null | undefined} */ value) => (typeof value === "number" ? format(value) : "–");
  return html`
    <div class="chart">
      <div class="legend">
        ${lines.map((line, i) => html`<span><i style=${{ background: lineColours[i] }} />${line.label} <b>${shown(line.values[index])}</b></span>`)}
        ${pointed !== null && html`<span>${dateTime(times[index] ?? 0).slice(11)}</span>`}
      </div>
      <div ref=${frame} role="img" aria-label=${label} style=${{ height: `${height}px` }} />
    </div>`;
}
