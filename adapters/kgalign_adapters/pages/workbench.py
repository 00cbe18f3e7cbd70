"""The review's pages and forms."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from flask import Blueprint, redirect, request
from werkzeug import Response

from kgalign.errors import InputError
from kgalign.explain.cluster_outcome import cluster_outcome
from kgalign.explain.comparison import SIDES
from kgalign.explain.outcome import outcome
from kgalign.figures import counted
from kgalign.graph import Ints
from kgalign.review.queue import State
from kgalign_adapters import run_layout
from kgalign_adapters.iris import expand
from kgalign_adapters.pages import answering, cards
from kgalign_adapters.pages.answering import Reply
from kgalign_adapters.pages.places import Place, address, checked_node, filters_in, read_filter
from kgalign_adapters.pages.refreshing import Refresher
from kgalign_adapters.pages.rendering import render
from kgalign_adapters.pages.reviewing import AnyReview, Change, ClusterReview, Review
from kgalign_adapters.runs.decisions import ACCEPT, Decision
from kgalign_adapters.runs.status import unapplied_links, unknown_decisions
from kgalign_adapters.runs.thumbnails import Thumbnails

_FOUND, _ENTRIES, _CLASSES = 20, 50, 200
"""As many search results, answers and classes in the filter as a person will scroll through."""


class Line(NamedTuple):
    """A decision in the list of answers. It has no `place` if it names no entity."""

    decision: Decision
    names: str
    place: Place | None
    stands: bool


class Workbench:
    """Serves one request at a time, under the path `root`. `nonce` marks the pages' own style and script."""

    def __init__(self, review: AnyReview, root: str, nonce: str) -> None:
        self.review, self.explainer, self.root, self.nonce = review, review.explainer, root, nonce
        self.thumbnails = Thumbnails(review.run.folder / run_layout.THUMBNAILS, review.graphs)
        self.replies: list[Reply] = []
        self.classes = _classes(review)
        for search in self.explainer.searches:
            search.prepare()
        self.refresher = Refresher(review.run)
        self.refresher.request()

    def close(self) -> None:
        self.thumbnails.close()
        with suppress(InputError):  # the refresher reports it
            self.review.catch_up()
        self.refresher.close()

    def write_errors(self) -> list[str]:
        """Which files lag behind the decisions, and why."""
        errors = list(self.refresher.errors)
        if cause := self.review.write_error:
            errors.append(
                f"The decisions are saved, but {run_layout.LINKS} could not be written and lacks some: {cause}."
            )
        return errors

    def routes(self) -> Blueprint:
        routes, entity = Blueprint("review", __name__, url_prefix=self.root), "/<any(left, right):side>/<int:node>"
        routes.before_request(self._catch_up)
        routes.get("/")(self.queue)
        routes.get(entity)(self.entity)
        routes.post(entity)(self.answer)
        routes.get("/search")(self.search)
        routes.get("/answers")(self.answers)
        routes.post("/take-back")(self.take_back)
        routes.post("/undo")(self.undo)
        routes.post("/learn")(self.learn)
        return routes

    def queue(self) -> bytes:
        filters = filters_in(request.args)
        choice = self.review.choose(read_filter(filters))
        if choice.pair is None:
            return self._page("finished.html", choice=choice)
        left, right = choice.pair
        return self._entity_page(Place(0, left, right, right, filters), choice=choice)

    def entity(self, side: str, node: int) -> bytes:
        place = Place.read(self.explainer, SIDES.index(side), node, request.args)
        choice = None if place.asked is None else self.review.choose(read_filter(place.filters))
        return self._entity_page(place, choice=choice)

    def answer(self, side: str, node: int) -> Response:
        place, form = Place.read(self.explainer, SIDES.index(side), node, request.args), request.form
        listed = [checked_node(self.explainer, 1 - place.side, int(other)) for other in form.getlist("listed")]
        return self._go(answering.act(self.review, place, form["action"], form["seen"], listed))

    def search(self) -> bytes:
        explainer, query = self.explainer, request.args.get("q", "")
        found = [
            [cards.mention(explainer, *explainer.address(graph, node)) for node in search.find(expand(query), _FOUND)]
            for graph, search in enumerate(explainer.searches)
        ]
        return self._page("search.html", query=query, found=found, most=_FOUND)

    def answers(self) -> bytes:
        review, start = self.review, max(int(request.args.get("start", 0)), 0)
        entries = review.entries()
        shown = [
            (entry, [self._line(position) for position in entry.positions]) for entry in entries[start:][:_ENTRIES]
        ]
        earlier = start + _ENTRIES if start + _ENTRIES < len(entries) else None
        return self._page("answers.html", entries=shown, earlier=earlier, unknown=unknown_decisions(review.run))

    def take_back(self) -> Response:
        if self.review.take_back(request.form["token"]):
            return self._go(Reply(address("answers", {}), "The answer was taken back."))
        return self._go(Reply(address("answers", {}), "That answer is no longer there.", is_warning=True))

    def undo(self) -> Response:
        last, filters = self.review.last_answer(), filters_in(request.args)
        if last is None or last.token != request.form["token"]:
            warning = "Nothing was undone, because that is no longer the last answer. The list of answers has them all."
            return self._go(Reply(address("", filters), warning, is_warning=True))
        self.review.take_back(last.token)
        left, right = last.pair
        notice = f"Undone: {answering.named(self.review, last.pair)}."
        return self._go(Reply(str(Place(0, left, right, right, filters)), notice))

    def learn(self) -> Response:
        onward = address("", filters_in(request.args))
        if self.review.audit_size or not isinstance(self.review, Review):
            raise ValueError("An audit measures the links as they are, and clusters are not learned from answers.")
        if request.form["action"] == "forget":
            return self._go(Reply(onward, f"The run's own confidences count again: {_in_words(self.review.forget())}."))
        try:
            change = self.review.learn()
        except InputError as error:
            return self._go(Reply(onward, str(error), is_warning=True))
        learned_from = counted(self.review.standing.answers.total, "decision")
        return self._go(Reply(onward, f"Learned from {learned_from}: {_in_words(change)}."))

    def _catch_up(self) -> None:
        if self.review.catch_up():
            self.refresher.request()

    def _go(self, reply: Reply) -> Response:
        """A redirection to the reply's page, so that reloading it does not answer again."""
        self.refresher.request()
        self.replies.append(reply)
        joint = "&" if "?" in reply.address else "?"
        return redirect(f"{self.root}{reply.address.removeprefix('./')}{joint}reply={len(self.replies) - 1}", 303)

    def _entity_page(self, place: Place, **values: Any) -> bytes:
        explainer, query = self.explainer, request.args.get("find", "")
        if query:
            others = explainer.find_partners(place.side, place.node, expand(query), cards.OPTIONS)
        else:
            others = cards.candidates(explainer, place)
        if place.shown is None and others:
            place = place.showing(others[0])
        if not query and place.shown is not None and place.shown not in others:
            others = [*others[: cards.OPTIONS - 1], place.shown]
        values |= {"place": place, "query": query, "options": cards.options(explainer, place, others)}
        values["outcome"] = self._outcome(place)
        if place.shown is None:
            return self._page("alone.html", profile=cards.profile(explainer, place.side, place.node), **values)
        pair = place.pair(place.shown)
        links = self.review.explainer.displaced(*pair) if isinstance(self.review, Review) else []
        displaced = [(answering.named(self.review, link), explainer.status(*link)) for link in links]
        seen = answering.situation(self.review, place, place.shown)
        return self._page("entity.html", card=cards.card(explainer, pair), displaced=displaced, seen=seen, **values)

    def _page(self, template: str, **values: Any) -> bytes:
        review, reply = self.review, None
        with suppress(LookupError):
            reply = self.replies[int(request.args["reply"])]
        last = review.last_answer()
        return render(
            template,
            self.thumbnails,
            root=self.root,
            nonce=self.nonce,
            review=review,
            graphs=review.graphs,
            blind=bool(review.audit_size),
            reply=reply,
            warnings=[*self.write_errors(), *self.refresher.warnings, *unapplied_links(review.standing.reviewed)],
            clustered=review.run.has_clusters,
            last=last and (last.token, answering.named(review, last.pair)),
            filters=filters_in(request.args),
            classes=self.classes,
            states=list(State),
            **values,
        )

    def _outcome(self, place: Place) -> str:
        if isinstance(self.review, ClusterReview):
            return cluster_outcome(self.review.explainer, place.node, with_iris=False)
        return outcome(self.review.explainer, place.side, place.node, with_iris=False)

    def _line(self, position: int) -> Line:
        review, decision = self.review, self.review.decisions[position]
        iris = decision.left, decision.right
        stands = iris in (review.verdicts.accepted if decision.verdict == ACCEPT else review.verdicts.rejected)
        if pair := review.nodes(iris):
            return Line(decision, answering.named(review, pair), Place(0, *pair), stands)
        return Line(decision, " ↔ ".join(iris), None, stands)


def _classes(review: AnyReview) -> list[dict[str, str]]:
    """For each side that has a filter, the commonest kinds among its entities, by their value in the filter."""
    if isinstance(review, ClusterReview):
        return [_commonest(SIDES[0], review.kind_labels, review.queue.kinds[0][review.numbering.linkable])]
    sides = zip(SIDES, review.explainer.describers, strict=True)
    return [_commonest(side, each.kinds.labels, each.kinds.numbers[each.graph.linkable]) for side, each in sides]


def _commonest(side: str, labels: list[str], kinds: Ints) -> dict[str, str]:
    sizes = np.bincount(kinds, minlength=len(labels))
    commonest = [number for number in np.argsort(-sizes, kind="stable")[:_CLASSES].tolist() if sizes[number]]
    return {f"{side}-{number}": labels[number] or "no class" for number in commonest}


def _in_words(change: Change) -> str:
    return f"{counted(change.added, 'link')} added and {change.removed:,} removed"
