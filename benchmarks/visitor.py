"""A visitor is a browser's connection without its drawing. It sends the same messages over the same socket.

Thirty Chromium pages on the server's own two cores would measure Chromium.
"""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin, Subprotocol

PATIENCE = 120  # seconds for one message


@dataclass
class Visitor:
    socket: ClientConnection
    path: str
    explorer: str = ""  # This is the id of the component that reports a choice.
    frames: dict[str, Any] = field(default_factory=dict)
    at: dict[str, int] = field(default_factory=dict)
    query: str = ""
    poll: Any = None  # This is the fragment that follows a job, if the page asks for one.
    cached: set[str] = field(default_factory=set)  # As a browser does, it tells the server which messages it has.
    positions: set[str] = field(default_factory=set)
    errors: list[str] = field(default_factory=list)

    def rerun(self, fragment: str = "", chosen: dict[str, int] | None = None) -> float:
        """Return the seconds until the page, or that part of it, has been sent."""
        request, started = BackMsg(), time.perf_counter()
        rerun = request.rerun_script
        rerun.page_name, rerun.fragment_id, rerun.query_string = self.path, fragment, self.query
        rerun.cached_message_hashes.extend(self.cached)
        if chosen:
            rerun.widget_states.widgets.add(id=self.explorer, json_value="{}")  # A browser sends the state too.
            trigger = rerun.widget_states.widgets.add(id=f"$$STREAMLIT_INTERNAL_KEY_{self.explorer}__events")
            trigger.json_trigger_value = json.dumps([{"event": "chosen", "value": {"at": chosen, "turn": 0}}])
        self.socket.send(request.SerializeToString())
        while self._receive():
            pass
        return time.perf_counter() - started

    def move(self) -> float:
        """Release the slider one position further, and return the seconds until the address and the tabs follow."""
        slider = self.frames["live"][0]
        return self.rerun(chosen=self.at | {slider: (self.at[slider] + 1) % len(self.frames["options"][slider])})

    def wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while self.poll and time.monotonic() + self.poll.interval < until:
            time.sleep(self.poll.interval)
            self.rerun(self.poll.fragment_id)
        time.sleep(max(0, until - time.monotonic()))

    def _receive(self) -> bool:
        """Tell whether more is to come."""
        message = ForwardMsg.FromString(self.socket.recv(PATIENCE, decode=False))
        element = message.delta.new_element
        if message.metadata.cacheable:
            self.cached.add(message.hash)
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        if element.HasField("bidi_component"):
            self._note(element.bidi_component)
        if element.HasField("exception") or message.HasField("page_not_found"):
            self.errors.append(str(message))
        if message.HasField("new_session") and not message.metadata.run.fragment_ids:
            self.poll = None  # as in a browser, a whole run ends the polling until it asks again
        if message.HasField("auto_rerun"):
            self.poll = message.auto_rerun
        return not message.HasField("script_finished") or message.script_finished == message.FINISHED_EARLY_FOR_RERUN

    def _note(self, component: Any) -> None:
        given = json.loads(component.json or component.mixed.json)
        if given["kind"] == "frames":
            self.frames = {name: json.loads(given["text"])[name] for name in ("live", "options")}
        elif given["kind"] == "position":
            self.explorer, self.at = component.id, json.loads(given["text"])["at"]
            self.positions.add(str(self.at))


def open_socket(address: str) -> ClientConnection:
    stream = f"ws{address.removeprefix('http')}/_stcore/stream"
    options: dict[str, Any] = {"max_size": None, "proxy": None, "open_timeout": PATIENCE, "ping_interval": None}
    return connect(stream, origin=Origin(address), subprotocols=[Subprotocol("streamlit")], **options)
