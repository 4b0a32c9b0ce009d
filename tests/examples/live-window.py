#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads gray16-levels messages, and moves the window while the pipeline plays."""

import struct
import sys

try:
    import gi

    gi.require_version("Gst", "1.0")
    from gi.repository import Gst
except (ImportError, ValueError):
    print("PyGObject or GStreamer's typelib is missing")
    sys.exit(77)

WIDTH = 256
PATIENCE_NS = 60 * 10**9


def make_frame(coldest: int) -> bytes:
    """One row that rises by one count a pixel."""
    return struct.pack(f"<{WIDTH}H", *range(coldest, coldest + WIDTH))


def main() -> int:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        f"appsrc name=in caps=video/x-raw,format=GRAY16_LE,width={WIDTH},height=1,framerate=30/1"
        " ! gray16convert name=convert mode=window post-messages=true"
        " ! video/x-raw,format=GRAY8 ! appsink name=out sync=false"
    )
    source, convert, sink = (pipeline.get_by_name(n) for n in ("in", "convert", "out"))
    pipeline.set_state(Gst.State.PLAYING)

    def process(frame: bytes) -> tuple[bytes, int, int]:
        """Returns the picture, and the least and greatest sample."""
        source.emit("push-buffer", Gst.Buffer.new_wrapped(frame))
        message = pipeline.get_bus().timed_pop_filtered(
            PATIENCE_NS, Gst.MessageType.ELEMENT | Gst.MessageType.ERROR
        )
        if message is None or not message.has_name("gray16-levels"):
            sys.exit(f"Expected gray16-levels, got {message and message.type}")
        levels = message.get_structure()
        picture = sink.emit("try-pull-sample", PATIENCE_NS).get_buffer()
        return picture.extract_dup(0, WIDTH), levels.get_value("min"), levels.get_value("max")

    right = True
    for coldest in (3000, 8000, 20000):
        _, low, high = process(make_frame(coldest))
        convert.set_property("window-min", low)
        convert.set_property("window-max", high)

        picture, _, _ = process(make_frame(coldest))
        print(f"window {low}..{high}: levels {picture[0]}..{picture[-1]}")
        right = right and picture == bytes(range(WIDTH))

    pipeline.set_state(Gst.State.NULL)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
