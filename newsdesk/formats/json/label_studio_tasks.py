"""Label Studio's tasks, from any of the layouts in which it exports them."""

from typing import Any

import msgspec
from msgspec import Struct

from newsdesk.formats.source import SourceFile


class Result(Struct):
    """What one control says of one region. The results for a region share its id."""

    id: str | int | None = None
    from_name: str = ""
    type: str = ""
    value: dict[str, Any] = {}


class Annotation(Struct):
    result: list[Result] = []
    completed_by: int | str | dict[str, Any] | None = None
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None

    @property
    def user(self) -> str:
        user = self.completed_by
        return str((user.get("email") or user.get("id") if isinstance(user, dict) else user) or "")


class Task(Struct):
    id: int | str | None = None
    data: dict[str, Any] = {}
    annotations: list[Annotation] = []
    predictions: list[Annotation] = []


def tasks_of(source: SourceFile) -> list[Task]:
    content = source.json_as(list[dict[str, Any]] | dict[str, Any])
    tasks: dict[object, Task] = {}
    for number, entry in enumerate(content if isinstance(content, list) else [content], 1):
        try:
            task = msgspec.convert(_as_task(entry), Task, strict=False)
        except msgspec.ValidationError as error:
            raise source.error(f"task {number} is not as Label Studio writes it ({error})") from None
        # The layouts that list annotations repeat a task for each.
        known = tasks.setdefault((task.id, str(task.data.get("audio"))) if task.id else number, task)
        if known is not task:
            known.annotations += task.annotations
    done = [
        {each.user for each in task.annotations if each.result and not each.was_cancelled} for task in tasks.values()
    ]
    if any(len(users) > 1 for users in done) and source.options.completed_by is None:
        source.annotators = sorted(set().union(*done))
    return list(tasks.values())


def _as_task(entry: dict[str, Any]) -> dict[str, Any]:
    if isinstance(task := entry.get("task"), dict):
        # Cloud storage gets each annotation, with its task inside it.
        return {"id": task.get("id"), "data": task.get("data", {}), "annotations": [entry]}
    if "annotation_id" in entry and "data" not in entry:
        annotation = {
            "result": _results(entry),
            "completed_by": entry.get("annotator"),
            "updated_at": entry.get("updated_at"),
        }
        return {"id": entry.get("id"), "data": entry, "annotations": [annotation]}
    # An export may give only the ids of predictions.
    predictions = entry.get("predictions")
    return entry | {
        "annotations": entry.get("annotations") or entry.get("completions") or [],
        "predictions": [each for each in predictions if isinstance(each, dict)]
        if isinstance(predictions, list)
        else [],
    }


def _results(entry: dict[str, Any]) -> list[dict[str, Any]]:
    """From JSON-MIN, which lists each control's values. It keeps the times of labels, but only the order of texts."""
    controls = {name: values for name, values in entry.items() if isinstance(values, list) and values}
    regions = next((values for values in controls.values() if isinstance(values[0], dict) and "start" in values[0]), [])
    if len(regions) == 1 and isinstance(entry.get("transcription"), str):
        controls["transcription"] = [entry["transcription"]]
    results = []
    for name, values in controls.items():
        if all(isinstance(value, dict) for value in values):
            kinds = ("labels" if "labels" in v else "choices" if "choices" in v else "textarea" for v in values)
            results += [
                {"from_name": name, "type": k, "value": v} for k, v in zip(kinds, values, strict=True) if "start" in v
            ]
        elif len(values) == len(regions):
            texts = (
                region | {"text": text}
                for region, text in zip(regions, values, strict=True)
                if isinstance(region, dict)
            )
            results += [{"from_name": name, "type": "textarea", "value": value} for value in texts]
        else:
            raise msgspec.ValidationError(f"JSON-MIN does not say which regions have {name!r}; export it as JSON")
    return results
