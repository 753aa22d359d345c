"""Choose the set of stored answers that a run uses, and add its new answers to that set.

A set that came from records, and that no server was seen to match, is called foreign here.
"""

import contextlib
import functools
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from ...._checks.freshness import made_from
from ...._errors import EditSpecError
from ...._spec import ExampleSpec
from ...._text.digest import digest
from ..._providers.provider import Provider
from ..._records import Prediction
from ..plan import Plan
from ..question import Question
from ..replies import Answer
from ..server import Server, ServerError, address_for, origin_of
from .intake import Intake, PartialFile
from .store import AnswerSet, Store
from .weights import MOST_OWN, Fingerprint, Known, Prober, Verdict

_MOST_CONSIDERED = 64  # Stored answers, among which the check picks the longest.
_WAYS_ON = "--refresh asks the model again, and --reuse scores the stored answers as they are"


class OtherWeightsError(ServerError):
    """The stored answers are not from the server's weights, or can't be shown to be."""

    final = True


class Reuse:
    """One run's use of the store.

    `output` is the run's file. `twins` are the other model names that `bench` asks at the same
    address with the same settings. With `is_offline`, the server is never contacted.
    """

    def __init__(
        self,
        store: Store,
        plan: Plan,
        output: str = "",
        *,
        twins: Sequence[str] = (),
        is_offline: bool = False,
    ) -> None:
        self._store, self._plan, self._twins = store, plan, twins
        self._server = plan.model if isinstance(plan.model, Server) else None
        self._model, self._output, self._is_offline = plan.model_name or "", output, is_offline
        self._writer = os.urandom(8).hex()
        self._partial = PartialFile(output and output.rstrip("/" + os.sep) + ".partial")
        self._intake = Intake(store, self._partial, output)
        self._questions: Callable[[], Iterator[Question]] = lambda: iter(())
        self._set: AnswerSet | None = None
        self._has_begun_refresh = self._has_reused = False
        self._before_asking: Callable[[], None] | None = None
        self.why_unchecked = ""  # Set if the answers that are reused were not checked.

    @property
    def needs_all_records(self) -> bool:
        """Whether every record must be taken in before the first is run."""
        return self._server is not None or bool(self._partial.answers)

    @property
    def is_unchecked(self) -> bool:
        return self._has_reused and bool(self.why_unchecked)

    @property
    def remark(self) -> str:
        """What to tell the user about answers that were reused without a check."""
        start = "could not check that the stored answers are from the server's weights"
        return f"{start}: {self.why_unchecked}"

    def take_in(self, specs: Iterable[tuple[ExampleSpec, str]]) -> None:
        """Store the answers of some records, each given with its file."""
        self._store.add(row for each in specs for row in self._intake.rows_of(*each))

    def begin(
        self,
        records: Callable[[], Iterable[tuple[ExampleSpec, str]]],
        questions_of: Callable[[ExampleSpec], list[Question]],
    ) -> None:
        """Take in the run's records, and choose its set. Raise if the weights have changed."""
        self._questions = lambda: (each for spec, _ in records() for each in questions_of(spec))
        self._store.add(
            row
            for spec, origin in records()
            for row in self._intake.rows_of(spec, origin, functools.partial(questions_of, spec))
        )
        if self._partial.answers:
            rows = self._intake.partial_rows(self._questions(), self._model)
            self._store.add(rows, "an earlier release")  # They are newer than the output's.
            self._partial.remove_if_taken()
        if self._server is None:
            self._choose_for_function()
        elif first := next(self._questions(), None):
            self._choose(self._server, first.request.provider)

    def begin_refresh(self, provider: Provider | None) -> None:
        """Outdate the model's answers, and start an empty set for the new ones."""
        if not self._has_begun_refresh:
            self._has_begun_refresh, (style, place) = True, self._style_and_place(provider)
            if (old := self._bound(place)) and self._store.has_answers(old.id):
                self._store.save(old._replace(is_outdated=True))
            self._bind(self._new_set(style)._replace(is_refresh=True, is_unfinished=True), place)

    def settle(self, question: Question, *, may_ask: bool = True) -> None:
        """Give a question its stored answer. Raise if it has none, and must not be asked."""
        answer = self._set and self._store.find(self._set.id, question, self._writer)
        if answer:
            question.outcome, question.is_reused, self._has_reused = answer, True, True
        elif self._is_offline:
            question.outcome = EditSpecError("it has no stored answer with these settings")
        elif self._before_asking and may_ask:
            step, self._before_asking = self._before_asking, None
            step()
        question.weights = self._set.id if self._set else ""

    def add(self, question: Question, answer: Answer) -> None:
        row = question.weights, question.request.digest, question.repetition, answer
        self._store.add([row], self._writer)

    def supersedes(self, prediction: Prediction) -> bool:
        """Return whether a prediction of this model is known to be from another set than ours."""
        if self._set is None or prediction.get("model") != self._model:
            return False
        weights = made_from(prediction).get("weights")
        is_checked = weights in self._all_sets and bool(self._all_sets[weights].style)
        return weights != self._set.id and (self._set.is_refresh or is_checked)

    def end(self, *, lacks_answers: bool) -> None:
        if self._set and self._set.is_unfinished and not (lacks_answers or self._is_offline):
            self._store.save(self._store.sets()[self._set.id]._replace(is_unfinished=False))

    def has_left_unfinished(self) -> bool:
        """Return whether the output is just as a run left it that lacked some answers."""
        stamp = self._output_stamp()
        is_stored = os.path.exists(self._store.path or "") and self._store.recall(self._output_note)
        return stamp in (is_stored, self._partial.output_stamp)

    def leave_unfinished(self) -> None:
        self._store.remember(self._output_note, self._output_stamp())

    @property
    def _output_note(self) -> str:
        return f"output {digest(os.path.basename(os.path.normpath(self._output)))}"

    def _output_stamp(self) -> str:
        status = os.stat(self._output)
        return json.dumps([status.st_size, status.st_mtime_ns])

    @functools.cached_property
    def _all_sets(self) -> dict[str, AnswerSet]:
        return self._store.sets()

    def _choose_for_function(self) -> None:
        """A function can't be checked, and the caller has asked for its answers to be reused."""
        if self._plan.refresh:
            self.begin_refresh(None)
        style, place = self._style_and_place(None)
        self._set = self._bound(place) or self._bind(self._new_set(style), place)
        for foreign in self._foreign(self._set):
            self._store.copy(foreign.id, self._set.id)

    def _choose(self, server: Server, provider: Provider) -> None:
        plan, (style, place) = self._plan, self._style_and_place(provider)
        bound = self._bound(place)
        # A gate must judge the model as it is now, but may finish what the last gate began.
        resumes = plan.is_gated and not plan.refresh and bound and bound.is_unfinished
        if (
            plan.refresh or (plan.is_gated and not plan.reuse and not resumes)
        ) and not self._is_offline:
            self.begin_refresh(provider)
        if self._store.path is None and not self._foreign(self._bound(place)):
            self._set = self._store.save(self._new_set(style))  # No later run will check it.
            return
        if self._is_offline or plan.reuse:
            self._set = self._last_set(style, place, origin_of(server))
            self.why_unchecked = "--only leaves it out" if self._is_offline else "--reuse is given"
            self._before_asking = functools.partial(self._check, server, provider, self._set)
            return
        try:
            self._check(server, provider, None)
            if resumes and self.why_unchecked:
                raise OtherWeightsError("it can't be checked")
        except OtherWeightsError:
            if not resumes:
                raise
            self.why_unchecked = ""
            self.begin_refresh(provider)
            self._check(server, provider, None)
        except ServerError as error:
            self._set = self._last_set(style, place, origin_of(server))
            self.why_unchecked = error.message
            self._before_asking = functools.partial(_raise, error)

    def _check(self, server: Server, provider: Provider, trusted: AnswerSet | None) -> None:
        """Find the set that matches the server. With `trusted`, only refuse if that one doesn't."""
        style, place = self._style_and_place(provider)
        with contextlib.closing(Prober(server, provider)) as prober:
            if trusted and self._store.has_answers(trusted.id):
                if self._verdict(prober, trusted) is Verdict.DIFFERENT:
                    raise self._changed(
                        "some answers are missing, and --refresh asks for all again"
                    )
                return
            chosen = self._known_set(prober, style, place)
            for foreign in self._foreign(chosen):
                chosen = self._with_foreign(prober, chosen, foreign, origin_of(server))
            chosen = chosen or self._new_set(style)
            if not Fingerprint.read(chosen.fingerprint).samples:
                self._refuse_twin(prober, provider)
                chosen = chosen._replace(fingerprint=prober.fingerprint())
            self._set = self._bind(chosen._replace(style=style), place)

    def _known_set(self, prober: Prober, style: str, place: str) -> AnswerSet | None:
        if (bound := self._bound(place)) is None:
            alike = (
                s for s in self._store.sets().values() if s.style == style and not s.is_outdated
            )
            return next((s for s in alike if self._verdict(prober, s) is Verdict.SAME), None)
        if not self._store.has_answers(bound.id):
            return bound._replace(fingerprint="")
        verdict = self._verdict(prober, bound)
        is_renamed = Fingerprint.read(bound.fingerprint).served_as != prober.served_as
        if verdict is Verdict.DIFFERENT or (verdict is Verdict.UNKNOWN and is_renamed):
            raise self._changed(_WAYS_ON)
        if verdict is Verdict.UNKNOWN:
            self.why_unchecked = "the server varies too much to tell, or refuses temperature 0"
        return bound

    def _with_foreign(
        self, prober: Prober, chosen: AnswerSet | None, foreign: AnswerSet, origin: str
    ) -> AnswerSet | None:
        """Return the set to use, after taking in a foreign one if its answers are the server's."""
        if not any(self._stored(foreign, beyond=chosen)):
            return chosen
        verdict = self._verdict(prober, foreign)
        if verdict is Verdict.SAME:
            chosen = chosen or self._store.save(
                self._new_set("")._replace(id=self._id_for(foreign))
            )
            self._store.copy(foreign.id, chosen.id)
        elif foreign.id in self._intake.seen and verdict is Verdict.UNKNOWN:
            cause = "they were made at a temperature above 0, or the server varies too much"
            raise OtherWeightsError(
                f"the stored answers can't be checked, since {cause}; {_WAYS_ON}"
            )
        elif foreign.id in self._intake.seen and foreign.server in ("", origin):
            raise self._changed(_WAYS_ON)
        return chosen

    @staticmethod
    def _id_for(foreign: AnswerSet) -> str:
        """Keep the id that run files have. An earlier release's file may get other content."""
        return foreign.id if foreign.server else os.urandom(8).hex()

    def _refuse_twin(self, prober: Prober, provider: Provider) -> None:
        for name in self._twins:
            twin = self._bound(self._style_and_place(provider, name)[1])
            if twin and twin.fingerprint and self._verdict(prober, twin) is Verdict.SAME:
                raise OtherWeightsError(
                    f"the server gives it the same weights as `{name}`, so it ignores the model's "
                    "name; load each model in turn, and run it with --only"
                )

    def _verdict(self, prober: Prober, answer_set: AnswerSet) -> Verdict:
        def own() -> list[Known]:
            cold = (
                (q, a) for q, a in self._stored(answer_set) if q.request.is_cold and not a.error
            )
            found = {
                q.request.digest: (q.request, a.text)
                for q, a in itertools.islice(cold, _MOST_CONSIDERED)
            }
            longest = sorted(found.values(), key=lambda each: -len(each[1]))
            texts = [text for _, text in longest]
            repeats = {each[0].digest: texts.index(each[1]) < n for n, each in enumerate(longest)}
            return sorted(longest, key=lambda each: repeats[each[0].digest])[:MOST_OWN]

        return prober.verdict(Fingerprint.read(answer_set.fingerprint), own)

    def _stored(
        self, answer_set: AnswerSet, *, beyond: AnswerSet | None = None
    ) -> Iterator[tuple[Question, Answer]]:
        """Yield the run's questions that a set has an answer to, and that `beyond` has none to."""
        if self._store.has_answers(answer_set.id, beyond=beyond.id if beyond else ""):
            for question in self._questions():
                answer = self._store.find(answer_set.id, question.for_model(answer_set.model))
                if answer and not (beyond and self._store.find(beyond.id, question)):
                    yield question, answer

    def _last_set(self, style: str, place: str, origin: str) -> AnswerSet | None:
        """Return the set to use without a check."""
        bound = self._bound(place)
        choices = [bound] if bound else []
        choices += [
            each
            for each in self._foreign(bound)
            if self._plan.reuse or (each.id in self._intake.seen and each.server in ("", origin))
        ]
        if self._plan.reuse and not (bound and self._store.has_answers(bound.id)):
            sets = self._store.sets().values()
            others = [s for s in sets if s.style == style or s.id in self._intake.seen]
            choices += sorted(others, key=lambda each: each.server != origin)
        if len(choices) < 2:
            return next(iter(choices), None)
        return max(choices, key=lambda each: sum(1 for _ in self._stored(each)))

    def _foreign(self, chosen: AnswerSet | None) -> list[AnswerSet]:
        """Return the model's foreign sets, this run's first. A refresh has no use for any."""
        sets = [] if chosen and chosen.is_refresh else self._store.sets().values()
        found = [s for s in sets if s.model == self._model and not (s.style or s.is_outdated)]
        return sorted(found, key=lambda each: each.id not in self._intake.seen)

    def _style_and_place(self, provider: Provider | None, model: str = "") -> tuple[str, str]:
        """Hash what the fixed prompts' answers depend on, and then that with the address."""
        if not (self._server and provider):
            return "function", "function"
        extra = json.dumps(self._server.extra_body or {}, sort_keys=True)
        style = digest(model or self._model, self._server.api, provider.is_chat, extra)
        return style, f"address {digest(style, address_for(self._server, provider))}"

    def _new_set(self, style: str) -> AnswerSet:
        origin = origin_of(self._server) if self._server else ""
        return AnswerSet(os.urandom(8).hex(), self._model, style, origin)

    def _bound(self, place: str) -> AnswerSet | None:
        """Return the set that was last used at an address, unless it has been outdated since."""
        found = self._store.sets().get(self._store.recall(place))
        return None if found is None or found.is_outdated else found

    def _bind(self, answer_set: AnswerSet, place: str) -> AnswerSet:
        self._store.remember(place, self._store.save(answer_set).id)
        return answer_set

    def _changed(self, advice: str) -> OtherWeightsError:
        cause = (
            f"the server has other weights than those that gave `{self._model}`'s stored answers"
        )
        if self._plan.shares_address:
            advice = f"if it serves one model at a time, load each and run it with --only; {advice}"
        return OtherWeightsError(f"{cause}: {advice}")


def _raise(error: Exception) -> None:
    raise error
