// The frame that every chart shares: scales, grid lines, axis labels and a legend.

import { el, svg } from "../lib/dom.js";

/** Round values from 0 to at least `highest`, about `wanted` steps apart. */
export function ticksTo(highest, wanted = 4) {
  const rough = (highest || 1) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough) * power;
  return Array.from({ length: Math.ceil((highest || 1) / step) + 1 }, (_, index) => index * step);
}

const scale =
  ([low, high], from, to) =>
  (value) =>
    from + ((value - low) / (high - low || 1)) * (to - from);

/**
 * An axis is {ticks, format, range, title}; its range defaults to that of its ticks.
 * `draw(x, y)` gives the marks, from the two scales. `below` is room for marks under the axis.
 */
export function chart({ label, width, height, left = 52, below = 0, xAxis, yAxis }, draw) {
  const [top, right, bottom] = [12, width - 24, height - (xAxis.title ? 46 : 26)];
  const rangeOf = ({ range, ticks }) => range ?? [ticks[0], ticks.at(-1)];
  const x = scale(rangeOf(xAxis), left, right);
  const y = scale(rangeOf(yAxis), bottom, top);
  return svg(
    "svg.chart",
    { viewBox: `0 0 ${width} ${height + below}`, role: "img", "aria-label": label },
    yAxis.ticks.map((tick) => [
      svg("line.grid", { x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text.end", { x: left - 8, y: y(tick) + 4 }, yAxis.format(tick)),
    ]),
    xAxis.ticks.map((tick) => svg("text.centre", { x: x(tick), y: bottom + 18 }, xAxis.format(tick))),
    xAxis.title && svg("text.centre", { x: (left + right) / 2, y: height - 8 }, xAxis.title),
    draw(x, y),
  );
}

export const path = (points) =>
  points.map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");

/** `entries` is a list of [class that gives the colour, text]. */
export const legend = (entries) =>
  el(
    "ul.legend",
    entries.map(([colour, text]) => el(`li.${colour}`, text)),
  );
