import pytest

from newsdesk.project.desk import Desk
from newsdesk.project.project import Project
from tests.building import bulletin


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.add(bulletin(), "ann")
    return project


@pytest.fixture
def desk(project):
    return Desk(project, "monday", "ann")
