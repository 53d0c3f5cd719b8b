import json
import resource
import signal
import socket
import subprocess
from urllib.request import ProxyHandler, build_opener

import aiohttp
import pytest
import trials
from trials import audit, count_articles, publish, running, wait_until, watch

from newsloom.fetch import transport

WHOLE = {"lost": 0, "twice": 0, "cut or wrong": 0}
HOST = "courier.example"


@pytest.mark.slow
def test_killed_runs_lose_and_double_nothing(server, db):
    figures, found = trials.killed_runs(server, db, kills=4)
    assert (figures["runs killed"] > 0, found) == (True, WHOLE)


def test_faulty_answers_lose_and_cut_nothing(server, db, monkeypatch):
    monkeypatch.setattr(transport, "_TIMEOUT", aiohttp.ClientTimeout(sock_read=1))
    figures, found = trials.faulty_answers(server, db, stories=45, stall_seconds=1.5)
    assert (figures["faults"] > 5, found) == (True, WHOLE)


@pytest.mark.slow
def test_a_busy_site_is_current_and_a_dormant_one_is_cheap(server):
    figures = trials.simulated_days(server, "news.db", days=2)

    assert figures["median minutes until stored"] < 10
    assert figures["dormant requests a day"] < 10
    assert figures["lost"] == 0
    assert 304 in {request.status for request in server.requests}


@pytest.mark.slow
def test_a_dead_workers_sites_are_taken_over_politely(server, postgres):
    figures, found = trials.four_workers(server, postgres.new_database(), sites=4, stories=10, delay=0.1)
    assert (figures["least seconds between requests"] >= 0.1, found) == (True, WHOLE)


@pytest.mark.slow
def test_a_worker_outlasts_a_restart_of_the_database(server, postgres):
    db, wanted = postgres.new_database(), publish(server, HOST, range(30))
    watch(db, [HOST], delay=0.05)
    with running(server, "worker", "--db", db, stderr=subprocess.DEVNULL) as worker:
        wait_until(lambda: count_articles(db, [HOST]) >= 3)
        postgres.stop()
        postgres.start()
        wait_until(lambda: count_articles(db, [HOST]) == 30)
        assert worker.poll() is None
    assert audit(db, wanted) == WHOLE


def test_a_full_disk_is_one_clear_line_and_the_store_stays_whole(server):
    wanted, arguments = publish(server, HOST, range(45)), ("collect", f"http://{HOST}/", "--delay", 0)

    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (800_000, 800_000))

    with running(server, *arguments, stderr=subprocess.PIPE, preexec_fn=shrink_disk) as process:
        [line] = process.stderr.read().decode().splitlines()
        assert (process.wait(), "the disk is full" in line) == (1, True)
    assert 0 < count_articles("newsloom.db", [HOST]) < 45
    with running(server, *arguments, stderr=subprocess.DEVNULL) as process:
        assert process.wait() == 0
    assert audit("newsloom.db", wanted) == WHOLE


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_a_worker_logs_serves_metrics_takes_a_new_site_and_stops_cleanly(server, db, stop):
    wanted = publish(server, HOST, range(5))
    publish(server, "slow.example", range(10, 20))
    watch(db, ["slow.example"], delay=60)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with running(server, "worker", "--db", db, "--metrics", port, stderr=subprocess.PIPE) as worker:
        wait_until(lambda: server.requests)
        watch(db, [HOST])
        [*_, line] = logged = [json.loads(worker.stderr.readline()) for _ in range(2)]
        metrics = build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/metrics").read().decode()
        worker.send_signal(stop)
        logged += map(json.loads, worker.stderr)
        assert worker.wait() == 0

    assert [each["event"] for each in logged] == ["started", "collected", "stopped"]
    assert (line["site"], line["new"], line["level"]) == (HOST, 5, "INFO")
    assert 'newsloom_pages_total{outcome="new"} 5.0' in metrics
    assert 'newsloom_sites{state="ok"} 1.0' in metrics
    assert audit(db, wanted) == WHOLE


def test_an_sqlite_store_has_one_worker(server, command):
    with running(server, "worker", stderr=subprocess.PIPE) as first:
        first.stderr.readline()
        assert "another worker" in command("worker", "--once").stderr
    assert command("worker", "--once").returncode == 0


def test_sigterm_stops_a_collect_with_its_summary(server):
    publish(server, HOST, range(20))
    with running(server, "collect", f"http://{HOST}/", "--delay", 0.2, stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(server.requests) > 3)
        process.terminate()
        assert (b"waiting" in process.stderr.read(), process.wait()) == (True, 130)
