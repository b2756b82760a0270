import os
from functools import partial

import pytest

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


HALF_A_RESULT = """
import os
from branchline.processes.channel import Channel
if not os.path.exists(mark):
    open(mark, "w")
    def send(self, message):
        self._outgoing.write((100_000).to_bytes(8) + self.encode(message)[:50_000])
        self._outgoing.flush()
        os._exit(1)
    Channel.send = send
"""


@pytest.mark.timeout(60)
def test_a_process_killed_halfway_through_sending_its_result_hangs_nothing(tmp_path):
    cut = f"exec({HALF_A_RESULT!r}, {{'mark': {str(tmp_path / 'died')!r}}}) or 'x' * 100_000"
    with Workers(2) as workers:
        assert list(map(len, workers.map(RUN, ["'a'", cut, "'bc'"]))) == [1, 100_000, 2]
    assert (tmp_path / "died").exists()


def test_a_worker_hands_back_its_exception_and_survives_a_stray_print():
    with Workers(2) as workers:
        assert list(workers.map(RUN, ["print('noise', flush=True) or 1"])) == [1]
        with pytest.raises(ZeroDivisionError):
            list(workers.map(RUN, ["1 / 0"]))


def test_workers_ignore_the_current_folder_and_leave_the_environment_as_it_was(monkeypatch, files):
    monkeypatch.chdir(files({"pickle.py": "raise SystemExit"}))
    with Workers(2) as workers:
        [names] = workers.map(RUN, ["list(__import__('os').environ)"])
    assert {name for name in names if name.startswith("PYTHON")} <= set(os.environ)


def test_a_function_reaches_each_worker_once_however_often_it_is_mapped():
    count_calls = partial(next, iter(range(100)))
    with Workers(1, background=True) as workers:
        assert [call for _ in range(3) for call in workers.map(count_calls, [0, 0])] == list(range(6))
