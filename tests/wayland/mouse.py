"""Plugs a mouse into a headless sway, and keeps it there. `swaymsg seat - cursor` then works it."""

import os
import socket
import struct

MANAGER = b"zwlr_virtual_pointer_manager_v1\0"
DISPLAY, REGISTRY, BOUND, POINTER = 1, 2, 3, 4

link = socket.socket(socket.AF_UNIX)
link.connect(os.path.join(os.environ["XDG_RUNTIME_DIR"], os.environ["WAYLAND_DISPLAY"]))


def request(target, opcode, body):
    link.sendall(struct.pack("IHH", target, opcode, 8 + len(body)) + body)


request(DISPLAY, 1, struct.pack("I", REGISTRY))
events = link.makefile("rb")
while header := events.read(8):
    sender, _, size = struct.unpack("IHH", header)
    body = events.read(size - 8)
    if sender == REGISTRY and MANAGER in body:
        # An offer and the request that binds it both start with the name and the interface.
        request(REGISTRY, 0, body[:-4] + struct.pack("II", 1, BOUND))
        request(BOUND, 0, struct.pack("II", 0, POINTER))
