"""The sra node's services: where_is, contents_of, history_of and tell."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from rclpy.callback_groups import ReentrantCallbackGroup

import qqstr_ros.msg as msg
from qqstr_ros.memory.entries import Entry
from qqstr_ros.memory.keeper import Keeper
from qqstr_ros.memory.telling import Listener
from qqstr_ros.nodes.answers import whereabouts
from qqstr_ros.nodes.topics import FACTS
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.facts import Embedding, Telling
from qqstr_ros.srv import ContentsOf, EmbedWords, HistoryOf, Tell, WhereIs

if TYPE_CHECKING:
    from qqstr_ros.nodes.sra import SraNode

_PATIENCE = 3.0  # seconds for the detector node to embed the words
_Handler = Callable[[Keeper, Any, Any], Awaitable[None]]


class Desk:
    """Frames keep passing while a question waits for its words to be embedded."""

    def __init__(self, node: "SraNode") -> None:
        self._node, self._facts = node, node.advertise(FACTS)
        self._embed = node.create_client(EmbedWords, "embed_words", callback_group=ReentrantCallbackGroup())
        node.resources.callback(node.destroy_client, self._embed)
        services = {
            "where_is": (WhereIs, self._where_is),
            "contents_of": (ContentsOf, self._contents_of),
            "history_of": (HistoryOf, self._history_of),
            "tell": (Tell, self._tell),
        }
        for name, (kind, handler) in services.items():
            node.serve(kind, name, self._guarded(handler))

    def _guarded(self, handler: _Handler) -> Callable[[Any, Any], Awaitable[Any]]:
        async def serve(request: Any, response: Any) -> Any:
            try:
                if self._node.keeper is None:
                    raise InputError("nothing is known yet: no frame has arrived")
                await handler(self._node.keeper, request, response)
            except InputError as error:
                response.message = str(error)
            return response

        return serve

    async def _where_is(self, keeper: Keeper, request: Any, response: Any) -> None:
        answers = [keeper.memory.answer(each) for each in await self._find(keeper, request.query)]
        response.matches = whereabouts(answers, self._node.latest)
        response.message = "\n".join(each.sentence for each in answers)

    async def _contents_of(self, keeper: Keeper, request: Any, response: Any) -> None:
        answers, lines = keeper.memory.contents(await self._find(keeper, request.query))
        response.contents, response.message = whereabouts(answers, self._node.latest), "\n".join(lines)

    async def _history_of(self, keeper: Keeper, request: Any, response: Any) -> None:
        entry = (await self._find(keeper, request.query))[0]
        response.events = [
            msg.Happening(
                kind=it.kind, id=it.object, parent=it.parent, confidence=float(it.confidence), age=age, sentence=line
            )
            for it, age, line in keeper.memory.history(entry)
        ]
        response.message = "\n".join(each.sentence for each in response.events) or f"nothing is known of {entry.title}"

    async def _tell(self, keeper: Keeper, request: Any, response: Any) -> None:
        if request.kind not in list(Telling):
            raise InputError(f"{request.kind} is no kind: use {', '.join(f'{it.value} {it.name}' for it in Telling)}")
        if not self._node.active:
            raise InputError("the graph is paused")
        listener, found = Listener(keeper), []
        needs_object = request.kind != Telling.WIPE and (request.kind != Telling.RELEASED or request.object)
        for query in [request.object] * bool(needs_object) + [request.container] * (request.kind == Telling.INSIDE):
            found.append(listener.single_out(query, await self._find(keeper, query)))
        facts, response.message = listener.tell(request.kind, found[:1], found[1:], request.gripper, request.name)
        for fact in facts:
            self._facts.publish(
                msg.Fact(kind=int(fact.kind), id=fact.id, container=fact.container, gripper=fact.gripper)
            )
        response.success, response.id = True, found[0].id if found else facts[0].id
        keeper.save()

    async def _find(self, keeper: Keeper, query: str) -> list[Entry]:
        words = None
        if keeper.memory.needs_embedding(query) and self._embed.service_is_ready():
            asked = self._embed.call_async(EmbedWords.Request(words=query))
            answer = await self._node.within(_PATIENCE, asked)
            self._embed.remove_pending_request(asked)
            words = Embedding(answer.model, np.array(answer.embedding)) if answer and answer.model else None
        keeper.refresh()
        if not (found := keeper.memory.find(query, words)):
            raise InputError(keeper.memory.no_match(query))
        return found
