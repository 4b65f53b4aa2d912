"""Turns a function that describes a call into a method that blocks on one client and is awaited on the other."""

from collections.abc import Callable, Coroutine
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, Unpack, get_args, overload

from likemine.api.jobs import Job
from likemine.client.calls import Call, Waiting

if TYPE_CHECKING:
    from likemine.client.clients import AsyncClient, Client

P = ParamSpec("P")
T = TypeVar("T")
JobT = TypeVar("JobT")
Later = Coroutine[Any, Any, T]


class Bound(Generic[P, T, JobT]):
    def __init__(self, client: "Client | AsyncClient", describe: Callable[P, Call[Any]], kind: Any) -> None:
        self._client: Any = client
        self._describe = describe
        self._kind = kind
        update_wrapper(self, describe)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        call = self._describe(*args, **kwargs)
        answer: T = self._client.run(lambda exchange: exchange.answer(call, self._kind), call.options or {})
        return answer

    def submit(self, *args: P.args, **kwargs: P.kwargs) -> JobT:
        """Queue the job, even if no worker is up, and return it at once."""
        call = self._describe(*args, **kwargs)
        if call.options is None:
            raise TypeError(f"{self._describe.__name__} makes no job, so there is nothing to submit.")
        job: JobT = self._client.run(lambda exchange: exchange.submit(call), call.options)
        return job

    def result(self, job_id: str, **waiting: Unpack[Waiting]) -> T:
        """Wait for a job that `submit` made, in this process or another."""
        answer: T = self._client.run(lambda exchange: exchange.result(job_id, self._kind), waiting)
        return answer


class Operation(Generic[P, T]):
    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T]]) -> None:
        self._describe = describe
        (self._kind,) = get_args(describe.__annotations__["return"])
        self.__doc__ = describe.__doc__

    @overload
    def __get__(self, client: "Client", owner: type) -> Bound[P, T, Job]: ...
    @overload
    def __get__(self, client: "AsyncClient", owner: type) -> Bound[P, Later[T], Later[Job]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return self if client is None else Bound(client, self._describe.__get__(client), self._kind)
