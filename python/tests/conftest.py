import asyncio
import functools
import inspect
import os
import threading

import pytest
from support import Proxy, Server

from holdpoint import AsyncHoldpoint, AsyncRun, Holdpoint

for name in [name for name in os.environ if name.startswith("HOLDPOINT_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("data"))
    yield running
    running.close()


@pytest.fixture
def agent(server):
    return server.add_agent()


@pytest.fixture
def proxy(server):
    with Proxy(server.url) as running:
        yield running


@pytest.fixture(scope="session")
def loop():
    running = asyncio.new_event_loop()
    thread = threading.Thread(target=running.run_forever)
    thread.start()
    yield running
    running.call_soon_threadsafe(running.stop)
    thread.join()
    running.close()


class OnLoop:
    """Lets one test drive either client: this runs the async one's calls on an event loop."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def _finish(self, value):
        if inspect.iscoroutine(value):
            value = asyncio.run_coroutine_threadsafe(value, self._loop).result()
        is_wrapped = isinstance(value, AsyncRun) or hasattr(value, "__aenter__") or inspect.isfunction(value)
        return OnLoop(value, self._loop) if is_wrapped else value

    def __getattr__(self, name):
        value = getattr(self._target, name)
        return OnLoop(value, self._loop) if callable(value) else value

    def __call__(self, *args, **kwargs):
        return self._finish(self._target(*map(_as_async, args), **kwargs))

    def __enter__(self):
        return self.__aenter__()

    def __exit__(self, *error):
        return self.__aexit__(*error)


def _as_async(value):
    if not inspect.isfunction(value):
        return value

    @functools.wraps(value)
    async def tool(*args, **kwargs):
        await asyncio.sleep(0)
        return value(*args, **kwargs)

    return tool


@pytest.fixture(params=["sync", "async"])
def connect(request, loop, proxy, agent):
    """Makes clients that reach the server through the proxy."""
    closers = []

    def make(**settings):
        settings = {"url": proxy.url, "key": agent["key"]} | settings
        hp = Holdpoint(**settings) if request.param == "sync" else OnLoop(AsyncHoldpoint(**settings), loop)
        closers.append(hp.close if request.param == "sync" else hp.aclose)
        return hp

    yield make
    for close in closers:
        close()


@pytest.fixture
def hp(connect):
    return connect()
