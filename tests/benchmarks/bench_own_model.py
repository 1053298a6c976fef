"""A user's own models on the CNN set in NEWSDESK_DATA: their scores, and the CPU seconds that they take."""

import csv
import os
import random
import tempfile
import time
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import newsdesk

LOGISTIC = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, max_iter=300))
ESTIMATORS = {
    "logistic": LOGISTIC,
    "logistic, with meaning": newsdesk.Estimator(LOGISTIC, meaning=True),
    "TF-IDF and a linear SVM": make_pipeline(TfidfVectorizer(), LinearSVC()),
}


def timed(title, work):
    began = time.process_time()
    result = work()
    print(f"{title:<48}{time.process_time() - began:6.1f} s", flush=True)
    return result


def project_of(folder, copies):
    project = newsdesk.Project.open_or_create(folder)
    for path in sorted(Path(os.environ["NEWSDESK_DATA"], "cnn").glob("*.json")):
        [broadcast] = newsdesk.read_broadcasts(path)
        for number in range(copies):
            project.add(replace(broadcast, id=f"{number}-{broadcast.id}"), "bench")
    return project


def write_predictions(project, path):
    """Made up, from the labels and noise."""
    chance = random.Random(0)
    with path.open("w", newline="") as file:
        write = csv.writer(file).writerow
        write(["broadcast", "start", "end", "role", "score"])
        for each in project.training_broadcasts():
            for turn in each.turns:
                role = turn.role if chance.random() < 0.9 else "anchor"
                write([each.id, turn.start, turn.end, role, chance.gauss(bool(turn.summary))])


def printed(project, path):
    return newsdesk.evaluate(project, models=[], predictions=path).as_text()


def main(scratch):
    os.environ.update(NEWSDESK_HOME=str(scratch / "home"), NEWSDESK_CACHE=str(scratch / "cache"))
    for copies in (10, 1):
        project = project_of(scratch / str(copies), copies)
        write_predictions(project, path := scratch / f"{copies}.csv")
        timed(f"scoring predictions for {17 * copies} hours", partial(printed, project, path))
    for variable in ("role", "topic"):
        timed(f"features for {variable}", partial(newsdesk.features, project, variable))
    for name, estimator in ESTIMATORS.items():
        result = timed(f"evaluating {name}", partial(newsdesk.evaluate, project, models={name: estimator}))
        print("  " + ", ".join(f"{kind} {each[name].headline.value:.2f}" for kind, each in result.scores.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        main(Path(folder))
