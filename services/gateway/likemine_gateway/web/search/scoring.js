// How candidates are scored: mode, preset, weights and measures.

import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { dimensionTitle, tenths } from "../lib/format.js";
import { link, removing } from "../lib/link.js";
import { field, fold, linkedSelect, select, switcher } from "../parts/controls.js";
import { card } from "../parts/display.js";
import { loaded } from "../parts/states.js";
import { namesUnder } from "./request.js";

const HIGHEST_SLIDER_WEIGHT = 5;
const MEASURES = {
  jaccard: "Overlap (Jaccard)",
  ic_jaccard: "Overlap, rare concepts count more",
  jaccard_bma: "Best matches, Jaccard",
  resnik_bma: "Best matches, Resnik",
  phenodigm_bma: "Best matches, Phenodigm",
  cosine_bma: "Best matches, by meaning",
  mean_vector: "Mean vector",
  likelihood: "Likelihood ratio",
};

/** `reflect(metadata)` shows the weights and measures that a search really used. */
export function scoringControls(scope) {
  const followers = [];
  let lastUsed;
  const reflect = (used) => {
    lastUsed = used;
    for (const follow of followers) follow(used);
  };

  const controls = loaded(async (signal) => {
    const [{ dimensions }, { presets }] = await Promise.all([
      get("/patient-similarity/dimensions", {}, signal),
      get(`/patient-similarity/presets/${scope.source.id}`, {}, signal),
    ]);
    const settings = dimensions.filter(({ key }) => scope.has(key));
    const sliders = settings.length > 1 ? settings.map(slider) : [];
    const measures = settings.filter(({ measures }) => measures.length).map(measureChoice);
    const follow = (used) => [...sliders, ...measures].forEach((control) => control.show(used));
    const showPreset = () => follow(presetValues(scope, settings, presets));
    const restart = (changes) => {
      link.update({ ...removing([...namesUnder("weight"), ...namesUnder("measure")]), ...changes });
      showPreset();
    };
    followers.push(follow);
    showPreset();
    if (lastUsed) follow(lastUsed);

    const measureFields = measures.map(({ node }) => node);
    return [
      presets.length > 0 && presetChoice(presets, (preset) => restart({ preset })),
      sliders.length > 0 &&
        el(
          "div.sliders",
          sliders.map(({ node }) => node),
        ),
      sliders.length ? fold("Measures", namesUnder("measure").length > 0, () => measureFields) : measureFields,
      sliders.length > 0 && el("button.quiet.corner", { onclick: () => restart({}) }, "Reset"),
    ];
  });
  return { node: card("Scoring", !scope.isPublic && modeSwitch(), controls), reflect };
}

const modeSwitch = () =>
  switcher(
    "Mode",
    [
      ["", "Interpretable"],
      ["embedding", "Embedding"],
    ],
    link.get("mode") === "embedding" ? "embedding" : "",
    (mode) => link.update({ mode }),
  );

function presetChoice(presets, onChoose) {
  const standard = presets.find((preset) => preset.is_default);
  const others = presets.filter((preset) => preset !== standard || preset.name === link.get("preset"));
  const options = [
    ["", standard ? `${standard.name} (default)` : "Default weights"],
    ...others.map(({ name }) => [name, name]),
  ];
  return field("Preset", select(options, link.get("preset") ?? "", onChoose));
}

/** What the controls show until a search says what it used. */
function presetValues(scope, settings, presets) {
  const name = link.get("preset");
  const preset = presets.find((preset) => (name ? preset.name === name : preset.is_default));
  const each = (value) => Object.fromEntries(settings.map((setting) => [setting.key, value(setting)]));
  return {
    weights: each(({ key, default_weight }) => preset?.weights[key] ?? default_weight),
    measures: each(({ key }) => preset?.measures[key] ?? (scope.isPublic ? "likelihood" : "jaccard")),
  };
}

function slider({ key, description, enabled }) {
  const name = `weight.${key}`;
  const figure = el("span.figure", { "aria-hidden": "true" });
  const input = el("input", { type: "range", min: 0, max: HIGHEST_SLIDER_WEIGHT, step: 0.5, disabled: !enabled });
  const set = (weight) => {
    input.value = weight;
    input.style.setProperty("--share", input.value / HIGHEST_SLIDER_WEIGHT);
    // A preset or a link may give a weight between the slider's steps, or past its end.
    figure.textContent = input.ariaValueText = !weight ? "off" : weight % 0.5 ? weight.toFixed(2) : tenths(weight);
  };
  input.addEventListener("input", () => {
    set(input.valueAsNumber);
    link.update({ [name]: input.value });
  });
  const node = field(dimensionTitle(key), input);
  node.title = enabled ? description : "An administrator has switched this dimension off.";
  node.append(figure);
  return { node, show: ({ weights }) => set(enabled ? Number(link.get(name) ?? weights[key]) : 0) };
}

function measureChoice({ key, measures }) {
  const name = `measure.${key}`;
  const choice = linkedSelect(
    name,
    measures.map((measure) => [measure, MEASURES[measure] ?? measure]),
  );
  if (!link.get(name)) choice.lastChild.remove(); // The blank option: `show` picks the measure in use.
  return {
    node: field(`${dimensionTitle(key)} measure`, choice),
    show: (used) => (choice.value = link.get(name) ?? used.measures[key]),
  };
}
