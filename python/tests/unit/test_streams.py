"""The stream that carries an episode's requests, against HTTP and through its own mishaps."""

import asyncio
import contextlib
import dataclasses
import gc
import os
import shutil
import signal
import ssl
import subprocess
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import certifi
import httpx
import pytest

import scripted
from fleets import kill, mortal
from orrery_env import AsyncClient, Client, LocalServer, OrreryError, _lines, _links, _plans
from support import calls


class Awaited:
    """Lets blocking code use an `AsyncClient` and its episodes, from any thread."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        member = getattr(self._target, name)

        def wait(*arguments, **options):
            result = asyncio.run_coroutine_threadsafe(member(*arguments, **options), self._loop).result()
            return Awaited(result, self._loop) if hasattr(result, "call") else result

        return wait if callable(member) else member


@pytest.fixture(params=[Client, AsyncClient])
def connect(request):
    """Makes clients of either kind, and fails if they leave a socket open."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    gc.collect()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ResourceWarning)
        with contextlib.ExitStack() as stack:

            def make(*arguments, **options):
                client = request.param(*arguments, **options)
                return stack.enter_context(
                    contextlib.closing(Awaited(client, loop) if request.param is AsyncClient else client)
                )

            yield make
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        assert not asyncio.all_tasks(loop)
        loop.close()
        gc.collect()
    assert [str(warning.message) for warning in caught] == []


@pytest.fixture
def by_http(monkeypatch):
    """The paths of the requests that httpx has sent."""
    paths, began = [], httpx.Response.request.fset
    spy = httpx.Response.request.setter(lambda self, request: (paths.append(request.url.path), began(self, request)))
    monkeypatch.setattr(httpx.Response, "request", spy)
    return paths


def play(client, trace):
    episode = client.start(trace["bundle"], seed=trace["seed"])
    assert [episode.call(*call).result for call in calls(trace)] == [step["result"] for step in trace["steps"]]
    episode.close()
    return episode.outcome().digest


def test_a_stream_gives_what_http_gives(connect, lossy, server, oracle, by_http):
    trace = oracle[0]

    def told(client):
        def failure(request, *arguments):
            with pytest.raises(OrreryError) as raised:
                request(*arguments)
            return str(raised.value)

        episode = client.start(trace["bundle"], seed=trace["seed"])
        fork = episode.fork()
        mistakes = [("no\nsuch \ud800 é", {}), (episode.tools[0].name, '{"cut\n'), (episode.tools[0].name, {"é": "\n"})]
        replies = [episode.call(*call) for call in [*mistakes, *calls(trace), ("late", {})]]
        outcome = dataclasses.replace(episode.outcome(), trace="")
        failures = [failure(client.start, "absent"), failure(episode.fork), failure(fork.say, "Hello")]
        assert {reply.outcome for reply in replies} == {None, episode.outcome()}
        replies = [dataclasses.replace(reply, outcome=None) for reply in replies]
        return episode.instruction, episode.tools, replies, outcome, failures, {**episode.trace(), "id": ""}

    streamed = told(connect(server))
    assert [path.rpartition("/")[2] for path in by_http] == ["trace"]
    assert told(connect(lossy.url, token=lossy.token)) == streamed and len(by_http) > len(calls(trace))


def test_many_callers_share_a_stream_and_are_not_mixed_up(connect, server, oracle, by_http):
    client = connect(server, retries=0)
    with ThreadPoolExecutor(48) as pool:
        digests = list(pool.map(lambda trace: play(client, trace), oracle * 32))
    assert digests == [trace["digest"] for trace in oracle * 32] and not by_http


def test_limits_on_size_are_those_of_http(connect, desk):
    with LocalServer(desk, flags=["--max-body=50000"]) as roomy, LocalServer(desk, flags=["--max-body=999"]) as tight:
        episode = connect(roomy).start()
        for size in (_lines.LONGEST - 200, _lines.LONGEST):
            assert episode.say("Hello", user="x" * size).user == "x" * size
        for server, size in ((roomy, 50000), (tight, 999)):
            with pytest.raises(OrreryError, match=rf"limit of {size} bytes \(too_large\)"):
                connect(server).start().say("x" * size)


@pytest.fixture
def slow(briefed):
    """A server whose user model answers only once `slow.answer` is set."""
    asked, answer = threading.Semaphore(0), threading.Event()

    def user(_):
        asked.release()
        answer.wait(60)
        return {"content": "Yes?"}

    with scripted.model(user) as url, LocalServer(briefed, user_model="actor", user_base_url=url) as server:
        server.asked, server.answer = asked, answer
        yield server
        answer.set()


def test_slow_calls_hold_up_no_other(connect, slow, by_http):
    client = connect(slow)
    with ThreadPoolExecutor(4) as pool:
        waiting = [pool.submit(client.start().say, "hello") for _ in range(4)]
        assert all(slow.asked.acquire(timeout=60) for _ in waiting)
        assert client.start().say("hello", user="Bye.", done=True).done
        assert not any(call.done() for call in waiting)
        slow.answer.set()
        assert [call.result().user for call in waiting] == ["Yes?"] * 4 and not by_http


def test_a_call_times_out_and_the_client_goes_on(connect, slow, monkeypatch):
    client = connect(slow, timeout=0.3)
    episode = client.start()
    with monkeypatch.context() as patch, pytest.raises(OrreryError, match=r"Timeout.*\(unreachable\)"):
        patch.setattr(_plans.Tries, "pause", lambda *_: None)  # the other requests may need their retries
        episode.say("hello")
    assert client.start().say("hello", user="Bye.", done=True).done
    with pytest.raises(OrreryError, match="no outcome"):
        episode.outcome()


def test_ctrl_c_spoils_no_other_threads_call(slow):
    with Client(slow, retries=0) as client, ThreadPoolExecutor(2) as pool:
        mine, other = client.start(), client.start()

        def both():
            slow.asked.acquire()
            call = pool.submit(other.say, "hello")
            slow.asked.acquire()
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            return call

        before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
        started = pool.submit(both)
        with pytest.raises(KeyboardInterrupt):
            mine.say("hello")
        signal.signal(signal.SIGUSR1, before)
        slow.answer.set()
        assert started.result().result().user == "Yes?"
        assert other.outcome().calls == mine.outcome().calls == 1


def test_a_cancelled_task_spoils_no_other(slow, by_http):
    async def main():
        async with AsyncClient(slow, retries=0) as client:
            episodes = [await client.start() for _ in range(2)]
            cancelled, kept = (asyncio.create_task(episode.say("hello")) for episode in episodes)
            for _ in episodes:
                await asyncio.to_thread(slow.asked.acquire)
            cancelled.cancel()
            slow.answer.set()
            assert (await kept).user == "Yes?" and cancelled.cancelled()
            assert [(await episode.outcome()).calls for episode in episodes] == [1, 1]

    asyncio.run(main())
    assert not by_http


def test_a_stream_whose_connecting_is_cancelled_is_given_up(server):
    async def main():
        async with AsyncClient(server, timeout=2, retries=0) as client:
            start = asyncio.create_task(client.start())
            [link] = client._transport.links.values()
            while not link._stream:
                await asyncio.sleep(0)
            for task in asyncio.all_tasks() - {asyncio.current_task()}:  # as a signal's handler may
                task.cancel()
            await asyncio.wait([start])
            await (await client.start()).close()

    asyncio.run(main())


def test_ctrl_c_in_an_event_loop_loses_no_answer(server, monkeypatch):
    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    with contextlib.closing(asyncio.new_event_loop()) as loop:
        client = AsyncClient(server, timeout=2, retries=0)
        episode = loop.run_until_complete(client.start())
        monkeypatch.setattr(_lines.Reader, "replies", interrupt)
        call = loop.create_task(episode.call("absent"))
        with pytest.raises(KeyboardInterrupt):
            loop.run_until_complete(call)
        assert loop.run_until_complete(call).error
        assert loop.run_until_complete(episode.outcome()).calls == 1
        loop.run_until_complete(client.close())


def test_a_finalizer_may_make_a_call_while_a_stream_opens(server, monkeypatch):
    def finalizer(*arguments):
        monkeypatch.undo()
        # Waiting for it would never end, so the test looks first.
        assert link._opening.acquire(False)
        link._opening.release()
        client.start().close()
        return _links.Stream(*arguments)

    with Client(server, retries=0) as client:
        [link] = client._transport.links.values()
        monkeypatch.setattr(_links, "Stream", finalizer)
        client.start().close()


def test_a_stale_stream_costs_no_try(connect, envs, oracle, tmp_path, by_http):
    trace = oracle[0]
    with mortal(envs, journal=tmp_path) as server:
        episode = connect(server, retries=0).start(trace["bundle"], seed=trace["seed"])
        first, *rest = calls(trace)
        episode.call(*first)
        kill(server)
        server.restart()
        assert [episode.call(*call) for call in rest][-1].outcome.digest == trace["digest"] and len(by_http) <= 1


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_has_connections_of_its_own(server, oracle):
    def use():
        return client.bundles() and all(play(client, trace) == trace["digest"] for trace in oracle * 2)

    with Client(server, timeout=30, retries=0) as client:
        assert use()
        [link] = client._transport.links.values()
        stream, http = link._stream, link._http
        if not (child := os.fork()):
            try:
                if use() and link._stream is not stream and link._http is not http:
                    client.close()
                    os._exit(0)
            finally:
                os._exit(1)
        assert use() and os.waitpid(child, 0)[1] == 0
        assert use() and link._stream is stream


@pytest.mark.skipif(not shutil.which("openssl"), reason="it needs openssl to make a certificate")
def test_a_stream_goes_through_tls(connect, lossy, oracle, tmp_path, monkeypatch, by_http):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *options], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = lossy.get_request
    lossy.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), None)
    lossy.streams, url = True, lossy.url.replace("http", "https")
    with pytest.raises(OrreryError, match=r"CERTIFICATE_VERIFY_FAILED.*\(unreachable\)"):
        connect(url, token=lossy.token, retries=0).start()
    monkeypatch.setattr(certifi, "where", lambda: str(certificate))
    client = connect(url, token=lossy.token, retries=0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda trace: play(client, trace), oracle * 2)) == [t["digest"] for t in oracle * 2]
    assert not by_http


def test_a_proxy_in_the_environment_is_not_gone_round(monkeypatch):
    def streams():
        with Client("http://orrery.invalid:8000") as client:  # it sends nothing
            return all(link._route.is_open() for link in client._transport.links.values())

    monkeypatch.setenv("http_proxy", "http://proxy.invalid")
    monkeypatch.setenv("no_proxy", "other.invalid")
    assert not streams()
    monkeypatch.setenv("no_proxy", "orrery.invalid")
    assert streams()
