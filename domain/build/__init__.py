"""The logic of a build: tasks, the files that define their checks, the report and the package."""
