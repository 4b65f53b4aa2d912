// Step curves with their bands, above the numbers at risk.

import { svg } from "../lib/dom.js";
import { count, percent, quantity } from "../lib/format.js";
import { chart, legend, path, ticksTo } from "../parts/chart.js";

const [WIDTH, HEIGHT, LEFT, ROW] = [900, 330, 76, 20];
const DAYS_PER_YEAR = 365.25;
const MOST_CENSOR_MARKS = 150;

export function survivalChart(label, { groups, at_risk_days: marked, method }) {
  const lastDay = Math.max(...marked, ...groups.map(({ curve }) => curve.days.at(-1) ?? 0));
  const inYears = marked.length > 1 && marked[1] >= 365;
  const highest = method === "kaplan-meier" ? 1 : Math.max(...groups.map(({ curve }) => curve.upper.at(-1) ?? 0));
  const xAxis = {
    ticks: marked,
    range: [0, lastDay],
    format: (day) => (inYears ? quantity(Math.round((day / DAYS_PER_YEAR) * 10) / 10) : count(day)),
    title: `${inYears ? "Years" : "Days"} from the index date`,
  };
  const frame = { label, width: WIDTH, height: HEIGHT, left: LEFT, below: ROW * (groups.length + 1), xAxis };
  const figure = chart({ ...frame, yAxis: { ticks: ticksTo(highest), format: percent } }, (x, y) => [
    svg("text", { x: 0, y: HEIGHT + 8 }, "At risk"),
    groups.map(({ curve, at_risk }, index) => {
      const row = HEIGHT + 8 + ROW * (index + 1);
      const steps = (values) => stepped(curve.days.map(x), values.map(y));
      return svg(
        `g.series-${index}`,
        svg("path.band", { d: path([...steps(curve.upper), ...steps(curve.lower).reverse()]) }),
        svg("path.line", { d: path(steps(curve.estimate)) }),
        svg("path.censored", { d: censorMarks(curve, x, y) }),
        svg("path.line", { d: `M0 ${row - 4}h18` }),
        marked.map((day, column) => svg("text.centre.at-risk", { x: x(day), y: row }, count(at_risk[column]))),
      );
    }),
  ]);
  return [legend(groups.map((group, index) => [`series-${index}`, group.label])), figure];
}

const stepped = (xs, ys) =>
  xs.flatMap((x, index) => [
    [x, ys[Math.max(0, index - 1)]],
    [x, ys[index]],
  ]);

/** Left out when there are so many that they would hide the curve. */
function censorMarks({ days, estimate, censored }, x, y) {
  const marks = days.flatMap((day, index) => (censored[index] ? `M${x(day)} ${y(estimate[index]) - 4}v8` : []));
  return marks.length > MOST_CENSOR_MARKS ? "" : marks.join("");
}
