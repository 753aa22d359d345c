"""Do what `eval`, or one of its steps, does."""

import contextlib
import copy
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..._errors import EditSpecError, UsageError, as_wrong_usage
from ..._files.find import StrPath
from ..._files.folder import names_folder
from ..._git.clones import Clones
from ..._spec import ExampleSpec
from ..._streams.console import Console
from ..._streams.options import Streams
from ..._streams.outputs import stored_output
from ..._text.display import plural
from ..._text.private import Allowance
from .._asking.server import DEFAULT_TIMEOUT, Model, Server, require_timeout
from .._providers.table import model_in
from .._providers.user_file import given_provider
from .._reports.gates import Gate
from .._running.job import Job
from .._running.notices import Notice
from .._running.plan import Plan, Stage
from .._saved.answers import Use, answers_for
from .judge import Judge
from .outcome import Outcome
from .session import Session
from .sources import Examples, StoredRun, inputs_of, path_of

_LAST_STAGES = {
    "load-project": Stage.LOAD,
    "context": Stage.LOAD,
    "format-prompt": Stage.PROMPT,
    "predict": Stage.PARSE,
    "parse-output": Stage.PARSE,
    "distill": Stage.PARSE,
    "score": Stage.SCORE,
    "eval": Stage.SCORE,
}


def run(
    inputs: Examples,
    model: Model | None = None,
    *,
    step: str = "eval",
    output: StrPath | None = None,
    provider: StrPath | None = None,
    baseline: str | None = None,
    repetitions: int = 1,
    max_parallelism: int | None = None,
    resume: bool = False,
    reuse: bool = False,
    refresh: bool = False,
    clones: Clones | None = None,
    require_clone: bool = False,
    allow_secrets: Allowance = False,
    gates: Sequence[str] = (),
    fail_if_worse: bool = False,
    compare: Sequence[StrPath] | Mapping[str, StrPath | Iterable[ExampleSpec]] = (),
    html: StrPath | None = None,
    summary_json: StrPath | None = None,
    all: bool = False,
    language_servers: Mapping[str, Sequence[str]] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    on_example: Callable[[ExampleSpec], object] | None = None,
    _console: Console | None = None,
    **streams: Any,
) -> Outcome:
    """Score a model and apply gates, as `edit-spec eval` does, or run one of its steps.

    The keywords are the command's options, with underscores. An example that fails gives a
    warning, and is listed in the result.

    Args:
        inputs: A file or a folder, or a list of them or of examples.
        model: A `Server`, or a function from a prompt to an output.
        step: The command whose job is done, such as "predict".
        output: Where the records are written. Without it, they aren't, and no answer is saved.
        gates: Bounds such as "net_benefit>=10".
        compare: Other runs, as a list of files, or as files or records by name.
        on_example: Called with each finished example that has not failed.
        streams: The filters and the options for the output, such as `limit` and `force`.

    Raises:
        EditSpecError: The arguments don't fit together, or there is nothing to run.
        ServerError: No request can succeed, or the server has changed its model.
    """
    console, use = _console or Console(), Use.of(resume=resume, reuse=reuse)
    options = Streams(inputs_of(inputs), output=path_of(output), **streams)
    with contextlib.ExitStack() as stack:
        with as_wrong_usage():
            if step not in _LAST_STAGES:
                raise EditSpecError(f"step must be one of {', '.join(_LAST_STAGES)}")
            if step != "eval" and (gates or fail_if_worse or compare or html or summary_json):
                raise EditSpecError("only the step `eval` has gates and reports")
            if isinstance(model, Server) and not model.model:
                model = copy.copy(model)
                model.model = model_in(os.fspath(provider or ""))
                if not model.model:
                    raise EditSpecError("to ask a server, give both --url and --model")
            editor = None
            if step == "context":
                from .._context.editor import Editor  # It needs the extra `context`.

                require_timeout(timeout)
                editor = stack.enter_context(
                    contextlib.closing(Editor(language_servers or {}, timeout))
                )
            plan = Plan(
                last=_LAST_STAGES[step],
                editor=editor,
                parses_again=step == "parse-output",
                distills=step == "distill",
                distills_all=all,
                provider=None if provider is None else given_provider(provider),
                model=model,
                baseline=baseline,
                repetitions=repetitions,
                max_parallelism=max_parallelism,
                refresh=refresh,
                clones=clones,
                require_clone=require_clone or step == "context",
                allow_secrets=allow_secrets,
            )
            bounds = [Gate.parse(text) for text in ([gates] if isinstance(gates, str) else gates)]
        saved = stack.enter_context(answers_for(_logged_output(options, plan, use), model, use))
        session = Session(options, plan, saved, console)

        def observe(job: Job) -> None:
            if on_example and job.spec and not (job.error or job.notices[Notice.LEFT_OUT]):
                on_example(job.spec)

        if step != "eval":
            session.run(session.jobs(), observe)
            if count := session.notices[Notice.EXCERPT_ONLY]:
                console.note(f"{plural(count, 'example')} loaded from the excerpt alone")
            return Outcome(errors=session.errors)
        compare = [compare] if isinstance(compare, str | os.PathLike) else compare
        named = (
            compare if isinstance(compare, Mapping) else {os.fspath(path): path for path in compare}
        )
        judge = Judge(
            session,
            {name: StoredRun.of(other) for name, other in named.items()},
            bounds,
            fail_if_worse=fail_if_worse,
            html=path_of(html),
            summary_json=path_of(summary_json),
        )

        def observe_and_judge(job: Job) -> None:
            observe(job)
            judge.observe(job)

        session.run(judge.checked(session.jobs()), observe_and_judge, judge.refuse_finished_run)
        return judge.outcome()


def _logged_output(options: Streams, plan: Plan, use: Use) -> str | None:
    """Return the output whose log the run has, or None if it has none."""
    output = stored_output(options)
    if output is None and use is Use.LAST_RUN:
        raise UsageError("--resume goes on with the last run of an output, so it needs -o or -i")
    if output and plan.model and (options.markdown or names_folder(output)):
        os.makedirs(output, exist_ok=True)
    # If its folder is missing, writing it says so.
    return output if output and os.path.isdir(os.path.dirname(os.path.realpath(output))) else None
