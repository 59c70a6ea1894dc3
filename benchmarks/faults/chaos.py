"""The faults, one after another in a seeded order."""

import random
import signal
import time
from collections import Counter
from collections.abc import Callable

from benchmarks.faults.cluster import Cluster, wait_until
from benchmarks.faults.network import SERVERS, WORKERS


class Chaos:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.done: Counter[str] = Counter()
        self.takeovers: list[float] = []  # For each worker lost, until its last execution went on.
        self.orphans = 0
        self.exit_codes: list[int] = []
        self._cluster = cluster
        self._dice = random.Random(seed)

    def run(self, has_ended: Callable[[], bool], tell: Callable[[str], None]) -> None:
        """Every fault happens at least once."""
        faults = [
            self.kill_worker,
            self.kill_worker,
            self.pause_worker_briefly,
            self.pause_worker_until_replaced,
            self.cut_worker_off_briefly,
            self.cut_worker_off_until_replaced,
            self.restart_database,
            self.crash_database,
            self.drain_worker,
            self.drain_web_server,
        ]
        while True:
            for fault in self._dice.sample(faults, len(faults)):
                if has_ended() and self.done.total() >= len(faults):
                    return
                self._sleep(1, 4)
                name = fault.__name__.replace("_", " ")
                tell(name)
                fault()
                self.done[name] += 1

    def kill_worker(self) -> None:
        worker = self._busy_worker()
        self._cluster.send(worker, signal.SIGKILL)
        self._time_takeover(worker)
        self._restart(worker, signal.SIGKILL)

    def pause_worker_briefly(self) -> None:
        self._pause(lambda worker: self._sleep(2, 13))

    def pause_worker_until_replaced(self) -> None:
        self._pause(self._time_takeover)

    def cut_worker_off_briefly(self) -> None:
        self._cut_off(lambda worker: self._sleep(2, 13))

    def cut_worker_off_until_replaced(self) -> None:
        self._cut_off(self._time_takeover)

    def restart_database(self) -> None:
        self._cluster.database.stop("fast")
        self._cluster.database.start()
        self._wait_for_everyone()

    def crash_database(self) -> None:
        self._cluster.database.stop("immediate")
        self._sleep(5, 20)
        self._cluster.database.start()
        self._wait_for_everyone()

    def drain_worker(self) -> None:
        self.exit_codes.append(self._restart(self._busy_worker(), signal.SIGTERM))

    def drain_web_server(self) -> None:
        self.exit_codes.append(self._restart(self._dice.choice(SERVERS), signal.SIGTERM))

    def _pause(self, meanwhile: Callable[[str], None]) -> None:
        worker = self._busy_worker()
        self._cluster.send(worker, signal.SIGSTOP)
        meanwhile(worker)
        self._cluster.send(worker, signal.SIGCONT)
        self._cluster.wait_until_ready(worker)

    def _cut_off(self, meanwhile: Callable[[str], None]) -> None:
        worker = self._busy_worker()
        self._cluster.network.set_link(worker, up=False)
        meanwhile(worker)
        self._cluster.network.set_link(worker, up=True)
        self._cluster.wait_until_ready(worker)

    def _restart(self, host: str, number: signal.Signals) -> int:
        code = self._cluster.stop(host, number)
        self._cluster.start(host)
        self._cluster.wait_until_ready(host)
        return code

    def _wait_for_everyone(self) -> None:
        for host in SERVERS + WORKERS:
            self._cluster.wait_until_ready(host)

    def _busy_worker(self) -> str:
        worker = self._dice.choice(WORKERS)
        wait_until(lambda: self._cluster.jobs_of(worker), 5)
        return worker

    def _time_takeover(self, worker: str) -> None:
        lost_at, jobs = time.monotonic(), self._cluster.jobs_of(worker)
        still_held = """
            SELECT count(*) FROM unnest(%s::bigint[], %s::text[]) AS job (id, execution)
            JOIN executions_execution ON executions_execution.id = execution
            WHERE finished_at IS NULL AND NOT waiting AND coalesce(lease, 0) <= job.id
        """
        if jobs:
            columns = [list(column) for column in zip(*jobs, strict=True)]
            wait_until(lambda: not self._cluster.database.value(still_held, *columns), 90)
            self.takeovers.append(time.monotonic() - lost_at)
            self.orphans += len(jobs)

    def _sleep(self, least: float, most: float) -> None:
        time.sleep(self._dice.uniform(least, most))
