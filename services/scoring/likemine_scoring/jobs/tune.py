"""Learns weights and measures on some seeds, and reports on the others."""

from likemine.access import Caller
from likemine.api.evaluation import Tuning
from likemine.api.presets import PresetBody
from likemine.errors import ConflictError, ForbiddenError, InvalidRequestError
from likemine.jobs.running import RunningJob
from likemine.presets import save_preset
from likemine.sources import find_source
from likemine.work.evaluation import TuneTask
from likemine_scoring.evaluation.methods import with_own_vectors
from likemine_scoring.evaluation.patients import PatientStudy, estimates
from likemine_scoring.evaluation.statistics import estimate
from likemine_scoring.evaluation.tuning import ROUNDS, Tuner
from likemine_scoring.progress import Progress


def handle(task: TuneTask, job: RunningJob) -> Tuning:
    study = PatientStudy(task, job.workspace.snapshot(task.snapshot), job)
    training, held_out = study.seeds[::2], study.seeds[1::2]
    if len(held_out) < 2:
        raise InvalidRequestError("Tuning needs at least four persons who can be seeds.")
    chance = study.measure_chance(held_out)
    progress = Progress(job, ROUNDS * len(training) + 2 * len(held_out))
    learnt = Tuner(study, training, task.dimensions, task.measures, task.layers).learn(progress)

    methods = [with_own_vectors("default", study.default, task.layers), with_own_vectors("tuned", learnt, task.layers)]
    before, after = figures = [study.measure(method, held_out, progress) for method in methods]
    metric = study.objective.metric
    gain = estimate(after[metric] - before[metric])
    # A hidden or switched-off dimension had weight 0 here, but nothing was learnt about it.
    weights = {
        key: task.default.weights[key] if key == study.objective.hidden else weight
        for key, weight in learnt.weights.items()
        if key in task.dimensions
    }
    tuning = Tuning(
        **task.model_dump(include={"source_id", "feature_set", "snapshot"}),
        objective=task.objective.kind,
        title=study.objective.title,
        metric=metric,
        seeds=len(held_out),
        training_seeds=len(training),
        methods=[chance, *(method.report(estimates(own)) for method, own in zip(methods, figures, strict=True))],
        weights=weights,
        measures=learnt.measures,
        gain=gain,
        ratio=round(after[metric][0] / before[metric][0], 6) if before[metric][0] else None,
        verdict="better" if gain.low > 0 else "worse" if gain.high < 0 else "no better",
        preset=task.save_as,
        warnings=study.warnings,
    )
    if task.save_as:
        _save(task, job, task.save_as, tuning)
    return tuning


def _save(task: TuneTask, job: RunningJob, name: str, tuning: Tuning) -> None:
    """If somebody took the name meanwhile, the result still gives what was learnt."""
    caller = Caller(job.caller, frozenset(task.permissions))
    body = PresetBody(weights=tuning.weights, measures=tuning.measures)
    try:
        with job.transaction() as connection:
            source = find_source(connection, task.source_id)
            save_preset(connection, caller, source, name, body, task.replace, tuning.summary)
    except (ConflictError, ForbiddenError) as error:
        tuning.preset = None
        tuning.warnings.append(f"The preset was not saved. {error}")
