// Throughput, latency and cache hits over time.

import { el, svg } from "../lib/dom.js";
import { NONE, clock, count, duration, percent, quantity } from "../lib/format.js";
import { chart, legend, path, ticksTo } from "../parts/chart.js";
import { facts } from "../parts/display.js";

const SIZE = { width: 560, height: 170 };
const TIME_LABELS = 4;

export function activityCharts({ intervals, interval_seconds }) {
  const total = (name) => intervals.reduce((sum, interval) => sum + interval[name], 0);
  const latest = intervals.findLast((interval) => interval.median_ms != null);
  const every = Math.ceil(intervals.length / TIME_LABELS);
  const xAxis = {
    range: [0, intervals.length],
    ticks: [...intervals.keys()].filter((index) => index % every === 0),
    format: (index) => clock(intervals[index].start),
  };
  return [
    facts([
      ["Jobs", count(total("jobs"))],
      ["Failed", count(total("failed"))],
      ["Searches", count(total("searches"))],
      ["Cache hits", total("searches") ? percent(total("cache_hits") / total("searches")) : NONE],
      ["Latest median search", duration(latest && latest.median_ms / 1000)],
    ]),
    el(
      "div.columns",
      throughput(intervals, xAxis, `Jobs per ${duration(interval_seconds)}`),
      latency(intervals, xAxis),
    ),
  ];
}

const highest = (intervals, name) => Math.max(...intervals.map((interval) => interval[name] ?? 0));
const figure = (label, entries, drawn) => el("figure", el("figcaption", el("h4", label), legend(entries)), drawn);

function throughput(intervals, xAxis, label) {
  const yAxis = { ticks: ticksTo(Math.max(4, highest(intervals, "jobs"))).filter(Number.isInteger), format: count };
  yAxis.range = [0, Math.max(yAxis.ticks.at(-1), highest(intervals, "jobs"))];
  const drawn = chart({ label, ...SIZE, xAxis, yAxis }, (x, y) =>
    intervals.map(({ start, jobs, failed, cache_hits }, index) => {
      const block = (colour, from, to) =>
        to > from &&
        svg(`rect.${colour}`, { x: x(index + 0.1), width: x(0.8) - x(0), y: y(to), height: y(from) - y(to) });
      const [ran, succeeded] = [jobs - failed - cache_hits, jobs - failed];
      const title = svg("title", `${clock(start)}: ${jobs} jobs, ${cache_hits} from the cache, ${failed} failed`);
      return (
        jobs > 0 &&
        svg("g", title, block("series-0", 0, ran), block("series-2", ran, succeeded), block("bad", succeeded, jobs))
      );
    }),
  );
  return figure(
    label,
    [
      ["series-0", "Ran"],
      ["series-2", "From the cache"],
      ["bad", "Failed"],
    ],
    drawn,
  );
}

function latency(intervals, xAxis) {
  const label = "Search latency, ms";
  const yAxis = { ticks: ticksTo(highest(intervals, "p95_ms") || 100), format: quantity };
  const drawn = chart({ label, ...SIZE, xAxis, yAxis }, (x, y) => {
    const series = (colour, name) => {
      const points = intervals.map((interval, index) =>
        interval[name] == null ? null : [x(index + 0.5), y(interval[name])],
      );
      // An interval without a search breaks the line.
      const segments = points.map((point, index) => (point ? path([points[index - 1] ?? point, point]) : ""));
      const dots = points.map((point) => point && svg("circle", { cx: point[0], cy: point[1], r: 2.5 }));
      return svg(`g.${colour}`, svg("path.line", { d: segments.join("") }), dots);
    };
    return [series("series-1", "p95_ms"), series("series-0", "median_ms")];
  });
  return figure(
    label,
    [
      ["series-0", "Median"],
      ["series-1", "95th percentile"],
    ],
    drawn,
  );
}
