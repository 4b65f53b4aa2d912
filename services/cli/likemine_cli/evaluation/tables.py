"""Reports as tables."""

from likemine.api.evaluation import Estimate, Report, Tuning
from likemine_cli.output import print_table, say, warn

BAR_WIDTH = 20


def show_report(report: Report) -> None:
    metrics = list(report.methods[0].metrics)
    highest = max(method.metrics[report.metric].value for method in report.methods) or 1
    is_repeated = any(method.repeats for method in report.methods)
    rows = [
        [
            method.name,
            "█" * round(BAR_WIDTH * method.metrics[report.metric].value / highest),
            _with_interval(method.metrics[report.metric]),
            *([f"{min(method.repeats):.3f}–{max(method.repeats):.3f}"] if is_repeated else []),
            *(method.metrics[metric].value for metric in metrics[1:]),
        ]
        for method in report.methods
    ]
    headings = ["Method", "", f"{report.metric} (95% interval)", *(["Pools"] if is_repeated else []), *metrics[1:]]
    warn(report.warnings)
    print_table([heading.replace("_", " ") for heading in headings], rows, f"{report.title}: {report.seeds:,} patients")


def show_tuning(tuning: Tuning) -> None:
    rows = ([key, float(weight), tuning.measures.get(key)] for key, weight in tuning.weights.items())
    print_table(["Dimension", "Weight", "Measure"], rows, f"Learnt from {tuning.training_seeds:,} seeds")
    say("")
    show_report(tuning)
    say(f"\n{tuning.summary}")
    if tuning.preset:
        say(f"Saved. Search with --preset {tuning.preset}.")


def _with_interval(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.3f}–{estimate.high:.3f})"
