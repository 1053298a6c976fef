"""Lists the packages. pyproject.toml cannot both find them and map in the two folders of data."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["newsdesk*"]), "newsdesk.resources", "newsdesk.sample_broadcasts"])
