"""The marking desk inside a notebook, for a machine that is reached only through Jupyter."""

import atexit
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from autograder.desk.desk import Desk
from autograder.desk.server import desk_page

RELAY = """
export default { render({ model, el }) {
  const frame = Object.assign(document.createElement("iframe"), { title: "Marking desk" });
  frame.style = "width:100%;height:max(480px,100vh - 230px);border:1px solid #8886";
  frame.srcdoc = model.get("page");
  const toKernel = (event) => event.source === frame.contentWindow && model.send(event.data);
  addEventListener("message", toKernel);
  model.on("msg:custom", (reply) => frame.contentWindow?.postMessage(reply, "*"));
  el.append(frame);
  return () => removeEventListener("message", toKernel);
} };
"""


class Marker(anywidget.AnyWidget):
    _esm = RELAY
    page = traitlets.Unicode().tag(sync=True)

    def __init__(self, folder: str | Path, marker: str = "", hide_names: bool = False) -> None:
        self.desk = Desk(Path(folder).resolve(), marker, hide_names)
        super().__init__(page=desk_page())
        self.on_msg(self._relay)
        atexit.register(self.desk.close)

    def _relay(self, widget: Any, request: dict[str, Any], buffers: Any) -> None:
        self.send({"id": request["id"], "reply": self.desk.call(request)})
