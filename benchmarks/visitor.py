"""A visitor is a browser's connection without its drawing. It sends the same messages over the same socket.

Thirty Chromium pages on the server's own two cores would measure Chromium.
"""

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
    position: int = 0
    slider: Any = None
    fragment: str = ""  # the slider's
    poll: Any = None  # the fragment that follows a job, if the page asks for one
    sentences: set[str] = field(default_factory=set)
    errors: list[str] = field(default_factory=list)

    def rerun(self, fragment: str = "") -> float:
        """Return seconds until the page, or that part of it, has been sent."""
        request, started = BackMsg(), time.perf_counter()
        request.rerun_script.page_name, request.rerun_script.fragment_id = self.path, fragment
        if self.slider:
            state = request.rerun_script.widget_states.widgets.add(id=self.slider.id)
            state.string_array_value.data.append(self.slider.options[self.position])
        self.socket.send(request.SerializeToString())
        while self._receive():
            pass
        return time.perf_counter() - started

    def move(self) -> float:
        self.position = (self.position + 1) % len(self.slider.options)
        return self.rerun(self.fragment)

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
        if element.HasField("slider") and element.slider.options:
            self.slider, self.fragment = element.slider, message.delta.fragment_id
        if element.HasField("markdown"):
            self.sentences.add(element.markdown.body)
        if element.HasField("exception") or message.HasField("page_not_found"):
            self.errors.append(str(message))
        if message.HasField("new_session") and not message.metadata.run.fragment_ids:
            self.poll = None  # as in a browser, a whole run ends the polling until it asks again
        if message.HasField("auto_rerun"):
            self.poll = message.auto_rerun
        return not message.HasField("script_finished") or message.script_finished == message.FINISHED_EARLY_FOR_RERUN


def open_socket(address: str) -> ClientConnection:
    stream = f"ws{address.removeprefix('http')}/_stcore/stream"
    options: dict[str, Any] = {"max_size": None, "proxy": None, "open_timeout": PATIENCE, "ping_interval": None}
    return connect(stream, origin=Origin(address), subprotocols=[Subprotocol("streamlit")], **options)
