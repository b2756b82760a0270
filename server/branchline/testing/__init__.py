"""Running a tool over a set of programs: verdicts, blame, reduction and checked translations."""
