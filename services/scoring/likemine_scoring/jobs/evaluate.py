"""Measures how good a source's matches are."""

from dataclasses import replace

from likemine.api.evaluation import Cases, Evaluation, MethodReport, Simulation
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.work.evaluation import EvaluateTask
from likemine_scoring.evaluation import diseases
from likemine_scoring.evaluation.methods import variations, with_own_vectors
from likemine_scoring.evaluation.patients import Figures, PatientStudy, estimates
from likemine_scoring.progress import Progress


def handle(task: EvaluateTask, job: RunningJob) -> Evaluation:
    snapshot = job.workspace.snapshot(task.snapshot)
    if isinstance(task.objective, Simulation):
        evaluation = _rank_diseases(task, job, snapshot, diseases.simulated(snapshot, task.objective, task.random_seed))
    elif isinstance(task.objective, Cases):
        evaluation = _rank_diseases(task, job, snapshot, diseases.real(snapshot, task.objective))
    else:
        evaluation = _find_patients(task, job, PatientStudy(task, snapshot, job))
    if evaluation.file:
        from likemine_scoring.evaluation.chart import draw  # Matplotlib takes half a second to load.

        draw(evaluation, job.folder / evaluation.file)
    return evaluation


def _rank_diseases(task: EvaluateTask, job: RunningJob, snapshot: Snapshot, trial: diseases.Trial) -> Evaluation:
    aggregates = task.request.aggregates or ["bma", "one_sided"]
    methods = list(variations(task.default, task.measures, aggregates, ["interpretable"], task.layers))
    progress = Progress(job, len(methods) * len(trial.patients))
    reports = [diseases.measure(snapshot, trial, method, task.random_seed, progress) for method in methods]
    return _evaluation(task, trial.title, len(trial.patients), reports, trial.warnings)


def _find_patients(task: EvaluateTask, job: RunningJob, study: PatientStudy) -> Evaluation:
    modes = task.request.modes or (["interpretable", "embedding"] if task.layers else ["interpretable"])
    default = with_own_vectors("default", study.default, task.layers)
    methods = [
        replace(default, name="default, by overall_score", rank_by="overall_score"),
        default,
        *variations(study.default, task.measures, task.request.aggregates or ["bma"], modes, task.layers),
    ]
    reports = [study.measure_chance(study.seeds)]
    progress = Progress(job, len({method.signature for method in methods}) * len(study.seeds))
    measured: dict[object, Figures] = {}
    for method in methods:
        if method.signature not in measured:
            measured[method.signature] = study.measure(method, study.seeds, progress)
        reports.append(method.report(estimates(measured[method.signature])))
    return _evaluation(task, study.objective.title, len(study.seeds), reports, study.warnings)


def _evaluation(
    task: EvaluateTask, title: str, seeds: int, methods: list[MethodReport], warnings: list[str]
) -> Evaluation:
    return Evaluation(
        **task.model_dump(include={"source_id", "feature_set", "snapshot"}),
        objective=task.objective.kind,
        title=title,
        metric=next(iter(methods[0].metrics)),
        seeds=seeds,
        methods=methods,
        warnings=warnings,
        file=f"evaluation.{task.request.chart}" if task.request.chart else "",
    )
