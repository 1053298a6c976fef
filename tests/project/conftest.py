import pytest

from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.project import Project
from tests.building import bulletin


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.add(bulletin(), "ann")
    return project


@pytest.fixture
def editor(project):
    return AnnotationEditor(project, "monday", "ann")
