import os

from branchline.processes import Workers

# Workers can import neither this file nor a lambda.
RUN = eval
DIE = "__import__('os')._exit(1)"


def test_work_lost_with_a_killed_process_is_done_again(tmp_path):
    mark = tmp_path / "died"
    once = f"2 if __import__('os').path.exists({str(mark)!r}) else (open({str(mark)!r}, 'w'), {DIE})"
    with Workers(2) as workers:
        assert list(workers.map(RUN, ["1", once, "3"])) == [1, 2, 3]
    assert mark.exists()


def test_work_that_always_ends_its_process_costs_only_itself():
    with Workers(2) as workers:
        assert list(workers.map(RUN, ["1", DIE, "3"], on_crash=lambda item: "lost")) == [1, "lost", 3]


def test_workers_leave_the_environment_as_it_was(monkeypatch):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    asked = "__import__('os').environ.get('PYTHONSAFEPATH')"
    with Workers(2) as workers:
        [seen] = workers.map(RUN, [f"{asked}, __import__('sys').flags.safe_path"])
    assert seen == (None, True)
    assert "PYTHONSAFEPATH" not in os.environ
