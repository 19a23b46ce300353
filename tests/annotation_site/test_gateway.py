import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotation_site.gateway.routing import _static_key
from annotation_site.gateway.threads import Threads


def run(steps):
    """In a thread of its own, since Playwright may have a loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(steps, 60)).result()


def test_calls_run_side_by_side_up_to_the_limit_and_otherwise_share_a_thread():
    threads, meeting = Threads(3), threading.Barrier(3)

    def meet():
        meeting.wait(30)
        return threading.get_ident()

    async def steps():
        in_turn = {await threads.run(threading.get_ident) for _ in range(5)}
        return in_turn, set(await asyncio.gather(*(threads.run(meet) for _ in range(9))))

    assert [len(each) for each in run(steps())] == [1, 3]


def test_a_thread_outlives_an_error_and_a_caller_who_has_left():
    threads, released = Threads(1), threading.Event()

    async def steps():
        with pytest.raises(ValueError, match="one"):
            await threads.run(int, "one")
        threads.run(released.wait, 30).cancel()
        released.set()
        return await threads.run(int, "2")

    assert run(steps()) == 2


@pytest.mark.parametrize("schemes", ["https", "https, https", "https,http", "http,https", "httpsx", ""])
def test_a_kept_script_is_told_apart_by_the_scheme_that_django_sees(settings, rf, schemes):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    secure, request = (
        rf.get("/static/florp/a.js", headers={"X-Forwarded-Proto": each}) for each in ("https", schemes)
    )
    assert (_static_key(request.environ) == _static_key(secure.environ)) == request.is_secure()
