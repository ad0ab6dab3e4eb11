import functools
import inspect
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from typing import ParamSpec, TypeVar, Unpack

from ._approvals import Approvals, check_options
from ._io import Step
from ._results import Allowed, Ran, Refused
from .options import ApprovalOptions, GuardOptions

P = ParamSpec("P")
T = TypeVar("T")


class Tool:
    """A function, and how its calls become named arguments for a card and back."""

    def __init__(
        self, function: Callable[P, object], name: str | None, exclude: Collection[str] = ()
    ) -> None:
        self.name = name or str(getattr(function, "__name__", ""))
        if not self.name:
            raise TypeError(f"This {type(function).__name__} has no name of its own, so pass `name`.")
        self._exclude = exclude
        self._signature = inspect.signature(function)
        parameters = self._signature.parameters
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{self.name} is a generator, so calling it would not run it.")
        if any(each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL) for each in parameters.values()):
            raise TypeError(f"A card names each argument, so {self.name} must take them all by keyword too.")
        if unknown := set(exclude) - parameters.keys():
            raise TypeError(f"{self.name} has no parameter {', '.join(sorted(unknown))} to exclude.")

    def split(
        self, args: tuple[object, ...], kwargs: Mapping[str, object]
    ) -> tuple[dict[str, object], dict[str, object]]:
        """The arguments that a person sees, defaults included, and the excluded ones."""
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        shown: dict[str, object] = {}
        excluded: dict[str, object] = {}
        for name, value in bound.arguments.items():
            is_kwargs = self._signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
            (excluded if name in self._exclude else shown).update(value if is_kwargs else {name: value})
        return shown, excluded


def _receiver(function: Callable[P, object]) -> list[str]:
    """A method's `self` or `cls`. Anywhere else those are arguments like any other, and must be seen."""
    owner = getattr(function, "__qualname__", "").rpartition(".")[0]
    in_class = owner and not owner.endswith("<locals>") and not inspect.ismethod(function)
    first = list(inspect.signature(function).parameters)[:1]
    return first if in_class and first in (["self"], ["cls"]) else []


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


class Guard(Approvals):
    """Runs functions by policy or approval, with the approved arguments."""

    def guard(
        self,
        name: str | None = None,
        *,
        exclude: Collection[str] = (),
        summarize: Callable[[object], str] | None = None,
        **options: Unpack[GuardOptions],
    ) -> Callable[[Callable[P, Awaitable[T]]], Callable[P, Step[Ran[T] | Refused]]]:
        """A decorator. `exclude` names parameters that are not shown or edited, such as a connection."""
        if callable(name):
            raise TypeError("Write `guard()`, with its parentheses.")
        if options.keys() & {"key", "claim"}:
            raise TypeError("A key or a claim stands for one call. Pass it to `call`.")
        check_options(options)

        def decorate(function: Callable[P, Awaitable[T]]) -> Callable[P, Step[Ran[T] | Refused]]:
            tool = Tool(function, name, [*_receiver(function), *exclude])

            @functools.wraps(function)
            async def guarded(*args: P.args, **kwargs: P.kwargs) -> Ran[T] | Refused:
                shown, excluded = tool.split(args, kwargs)
                verdict = await self.authorize(tool.name, shown, **options)
                return await self._execute(verdict, function, excluded, summarize)

            return guarded

        return decorate

    async def call(
        self,
        function: Callable[P, Awaitable[T]],
        arguments: Mapping[str, object],
        *,
        name: str | None = None,
        summarize: Callable[[T], str] | None = None,
        **options: Unpack[ApprovalOptions],
    ) -> Ran[T] | Refused:
        """Guards one call of a plain function, with options of its own, such as `key` or `guest`."""
        tool = Tool(function, name)
        shown, _ = tool.split((), arguments)
        verdict = await self.authorize(tool.name, shown, **options)
        return await self._execute(verdict, function, {}, summarize)

    async def execute(
        self,
        verdict: Allowed | Refused,
        function: Callable[P, Awaitable[T]],
        *,
        name: str | None = None,
        summarize: Callable[[T], str] | None = None,
    ) -> Ran[T] | Refused:
        """Runs what `authorize` or `claim` allowed, and reports how it went. A refusal is passed on."""
        # An `Approved` has arguments too, but may be revoked, or claimed by another run.
        if not isinstance(verdict, Allowed | Refused):
            raise TypeError(f"Pass what `authorize` or `claim` returned, not this {type(verdict).__name__}.")
        tool = Tool(function, name)
        if verdict and verdict.name != tool.name:
            raise TypeError(
                f"This allows {verdict.name}, not {tool.name}. If they are one tool, pass `name`."
            )
        return await self._execute(verdict, function, {}, summarize)

    async def _execute(
        self,
        verdict: Allowed | Refused,
        function: Callable[P, Awaitable[T]],
        excluded: Mapping[str, object],
        summarize: Callable[[T], str] | None,
    ) -> Ran[T] | Refused:
        if isinstance(verdict, Refused):
            return verdict
        io = self._transport.io
        try:
            # An edit that names an excluded parameter is a TypeError here, and does not replace it.
            output = function(**verdict.arguments, **excluded)  # type: ignore[arg-type, call-arg]
            value = await io.resolve(output)
        except GeneratorExit:
            # Python is discarding this coroutine, which may await nothing more.
            raise
        except BaseException as error:
            await io.shield(self.report(verdict, ok=False, summary=describe(error)))
            raise
        summary = None
        # The call has run, so a summary that raises must not make it look failed.
        with suppress(Exception):
            summary = summarize(value) if summarize else None
        await io.shield(self.report(verdict, ok=True, summary=summary))
        return Ran(output=value, message=verdict.message, ask=verdict.ask)
