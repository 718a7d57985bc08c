"""Stands in for the desktop portals, by their specification. `portals.rs` drives it.

Keys, the pointer and the clipboard go on to mutter, as they do on GNOME. A call that the
specification forbids is recorded as a violation.
"""

import json
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from gi.repository import Gio, GLib
from gi.repository.GLib import Variant

PATH = "/org/freedesktop/portal/desktop"
PORTAL = "org.freedesktop.portal."
MUTTER = "org.gnome.Mutter.RemoteDesktop"
KEYBOARD, POINTER = 1, 2
ACTIVE_WINDOW = 8
DISPLAYS = "org.gnome.Mutter.DisplayConfig"
STREAM, MONITOR, WINDOW = 44, 1, 2
LOGICAL_LAYOUT = 1

# Each method's argument types, and its result's.
INTERFACES = {
    "org.freedesktop.host.portal.Registry": {"Register": ("s a{sv}", "")},
    PORTAL + "RemoteDesktop": {
        "CreateSession": ("a{sv}", "o"),
        "SelectDevices": ("o a{sv}", "o"),
        "Start": ("o s a{sv}", "o"),
        "NotifyKeyboardKeycode": ("o a{sv} i u", ""),
        "NotifyKeyboardKeysym": ("o a{sv} i u", ""),
        "NotifyPointerMotionAbsolute": ("o a{sv} u d d", ""),
        "NotifyPointerButton": ("o a{sv} i u", ""),
        "NotifyPointerAxisDiscrete": ("o a{sv} u i", ""),
    },
    PORTAL + "ScreenCast": {"SelectSources": ("o a{sv}", "o")},
    PORTAL + "Clipboard": {
        "RequestClipboard": ("o a{sv}", ""),
        "SetSelection": ("o a{sv}", ""),
        "SelectionRead": ("o s", "h"),
        "SelectionWrite": ("o u", "h"),
        "SelectionWriteDone": ("o u b", ""),
    },
    PORTAL + "Screenshot": {"Screenshot": ("s a{sv}", "o")},
    PORTAL + "GlobalShortcuts": {
        "CreateSession": ("a{sv}", "o"),
        "BindShortcuts": ("o a(sa{sv}) s a{sv}", "o"),
    },
}

bus = Gio.bus_get_sync(Gio.BusType.SESSION)
sessions = {}
registered = set()
tokens = set()
user = {"answer": "deny", "tokens": 0}
properties = {"version": 2, "AvailableTargets": 0}


@dataclass
class Session:
    path: str
    owner: str
    options: dict = field(default_factory=dict)
    screen: bool = False
    clipboard: bool = False
    reads: int = 0
    bound: bool = False
    started: bool = False
    remote: str = ""
    size: tuple = ()
    pointer: tuple = ()

    def emit(self, interface, name, types, *values):
        body = Variant(f"(o{types})", (self.path, *values))
        bus.emit_signal(self.owner, PATH, PORTAL + interface, name, body)

    def connect(self):
        path = "/" + MUTTER.replace(".", "/")
        made = bus.call_sync(MUTTER, path, MUTTER, "CreateSession", None, None, 0, -1)
        self.remote = made[0]
        bus.signal_subscribe(MUTTER, None, None, self.remote, None, 0, self.relay)
        self.forward("Start")

    def close(self):
        if self.remote:
            self.forward("Stop")
            self.remote = ""

    def forward(self, method, types="", *values):
        body = Variant(f"({types})", values)
        return bus.call_with_unix_fd_list_sync(
            MUTTER, self.remote, f"{MUTTER}.Session", method, body, None, 0, -1
        )

    def relay(self, _bus, _sender, _path, _interface, name, body):
        if name == "SelectionTransfer":
            self.emit("Clipboard", name, "su", *body.unpack())
        elif name == "SelectionOwnerChanged":
            change = body.get_child_value(0)
            renamed = {
                k.replace("-", "_"): change.lookup_value(k) for k in change.unpack()
            }
            self.emit("Clipboard", name, "a{sv}", renamed)


keyboard = Session("", "")


def press(keysyms):
    """Plays the user's own keyboard."""
    if not keyboard.remote:
        keyboard.connect()
    for keysym in keysyms:
        for pressed in True, False:
            keyboard.forward("NotifyKeyboardKeysym", "ub", keysym, pressed)


def displays(method, arguments=None):
    path = "/" + DISPLAYS.replace(".", "/")
    return bus.call_sync(DISPLAYS, path, DISPLAYS, method, arguments, None, 0, -1)


def monitor():
    """The size in the layout's units, the scale, and whether that layout is logical."""
    _, [(_, [(_, width, height, *_)], _)], [layout], about = displays("GetCurrentState")
    _, _, scale, turns, *_ = layout
    is_logical = about["layout-mode"] == LOGICAL_LAYOUT
    size = [round(it / scale) if is_logical else it for it in (width, height)]
    return tuple(size[::-1] if turns % 2 else size), scale, is_logical


def set_monitor(scale, quarter_turns):
    serial, [((connector, *_), [(mode, *_)], _)], *_ = displays("GetCurrentState")
    layout = [(0, 0, float(scale), int(quarter_turns), True, [(connector, mode, {})])]
    types = "(uua(iiduba(ssa{sv}))a{sv})"
    displays("ApplyMonitorsConfig", Variant(types, (serial, 1, layout, {})))
    record("logical", monitor()[2])
    for session in sessions.values():
        session.pointer = ()


def record(kind, value=None):
    with open("portal.record", "a") as file:
        file.write(json.dumps([kind, value]) + "\n")


def consents():
    record("asked")
    return user["answer"] == "allow"


def own_path(kind, sender, token):
    return f"{PATH}/{kind}/{sender[1:].replace('.', '_')}/{token}"


def start(session):
    token = session.options.get("restore_token")
    if token not in tokens and not consents():
        return None
    tokens.discard(token)
    session.connect()
    session.started = True
    if session.clipboard:
        session.forward("EnableClipboard", "a{sv}", {})
    results = {
        "devices": Variant("u", session.options["types"]),
        "clipboard_enabled": Variant("b", session.clipboard),
    }
    if session.screen:
        is_window = user.get("share") == "window"
        session.size = (400, 300) if is_window else monitor()[0]
        about = {
            "size": Variant("(ii)", session.size),
            "source_type": Variant("u", WINDOW if is_window else MONITOR),
        }
        results["streams"] = Variant("a(ua{sv})", [(STREAM, about)])
    if session.options.get("persist_mode") == 2:
        user["tokens"] += 1
        tokens.add(token := f"token-{user['tokens']}")
        results["restore_token"] = Variant("s", token)
    return results


def request(sender, method, arguments):
    """The results of a call that answers by a signal, or None if the user declines."""
    if method == "CreateSession":
        path = own_path("session", sender, arguments[0]["session_handle_token"])
        made = sessions[path] = Session(path, sender)
        Gio.bus_watch_name_on_connection(bus, sender, 0, None, lambda *_: made.close())
        return {"session_handle": Variant("s", path)}
    if method == "Screenshot":
        target = arguments[1].get("target", 0)
        assert target & properties["AvailableTargets"] == target, "no such target"
        record("target", target)
        file = Path(shutil.copy("screen.png", "Screen shot.png")).resolve()
        return {"uri": Variant("s", file.as_uri())}
    session = sessions[arguments[0]]
    assert not session.remote and not session.bound, "the session has started"
    if method == "Start":
        return start(session)
    if method == "BindShortcuts":
        session.bound = True
        record("bound", {name: it["preferred_trigger"] for name, it in arguments[1]})
        bound = [
            (name, {"description": Variant("s", it["description"])})
            for name, it in arguments[1]
            if name != user.get("omit")
        ]
        return {"shortcuts": Variant("a(sa{sv})", bound)} if consents() else None
    if method == "SelectSources":
        assert not {"persist_mode", "restore_token"} & set(arguments[1])
        session.screen = True
    else:
        session.options = arguments[1]
    return {}


def notify(session, method, values):
    needed = KEYBOARD if "Keyboard" in method else POINTER
    assert session.options["types"] & needed, "the device was not granted"
    if method == "NotifyPointerMotionAbsolute":
        # mutter's own absolute motion needs PipeWire.
        stream, x, y = values
        assert session.screen and stream == STREAM, "no such stream"
        width, height = session.size
        assert 0 <= x < width and 0 <= y < height, "outside the stream"
        # In a logical layout, mutter divides the point by the scale. In any other, it
        # multiplies the relative moves below by it.
        scale = monitor()[1]
        x, y = x / scale, y / scale
        if not session.pointer:
            session.forward("NotifyPointerMotionRelative", "dd", -9999, -9999)
        left, top = session.pointer or (0, 0)
        session.forward("NotifyPointerMotionRelative", "dd", x - left, y - top)
        session.pointer = x, y
    elif method == "NotifyPointerAxisDiscrete":
        session.forward(method, "ui", *values)
    else:
        types = "ub" if needed == KEYBOARD else "ib"
        session.forward(method, types, values[0], bool(values[1]))


def selection(session, method, values):
    assert session.clipboard, "the clipboard was not requested"
    if method == "SetSelection":
        types = {"mime-types": Variant("as", values[0]["mime_types"])}
        return session.forward(method, "a{sv}", types)
    if method == "SelectionRead":
        session.reads += 1
        if session.reads % 2:
            # mutter does this now and then, to a read that closely follows another.
            raise GLib.Error("Tried to read in parallel")
    types = {"SelectionRead": "s", "SelectionWrite": "u", "SelectionWriteDone": "ub"}
    return session.forward(method, types[method], *values)


def answer(sender, interface, method, arguments, call):
    if method == "Register":
        assert sender not in registered, "registered twice"
        registered.add(sender)
        return call.return_value(None)
    assert sender in registered, "the app has not registered"
    if INTERFACES[interface][method][1] == "o":
        results = request(sender, method, arguments)
        path = own_path("request", sender, arguments[-1]["handle_token"])
        call.return_value(Variant("(o)", (path,)))
        response = Variant("(ua{sv})", (int(results is None), results or {}))
        return bus.emit_signal(sender, path, PORTAL + "Request", "Response", response)
    session = sessions[arguments[0]]
    if session.started and not session.remote:
        raise GLib.Error("the session has closed")
    assert session.started != (method == "RequestClipboard"), "out of order"
    if method == "RequestClipboard":
        session.clipboard = True
    elif method.startswith("Notify"):
        notify(session, method, arguments[2:])
    else:
        reply = selection(session, method, arguments[1:])
        return call.return_value_with_unix_fd_list(*reply)
    return call.return_value(None)


def on_call(_bus, sender, _path, interface, method, arguments, call):
    try:
        answer(sender, interface, method, arguments.unpack(), call)
    except (AssertionError, KeyError, GLib.Error) as error:
        if not isinstance(error, GLib.Error):
            record("violation", f"{method}: {error!r}")
        call.return_dbus_error(PORTAL + "Error.Failed", str(error))


def on_get(_bus, _sender, _path, _interface, name):
    return Variant("u", properties[name])


def on_user(*_):
    command, *words = sys.stdin.readline().split()
    if command in ("answer", "omit", "share"):
        user[command] = words[0]
    elif command == "monitor":
        set_monitor(*words)
    elif command == "upgrade":
        properties.update(version=3, AvailableTargets=ACTIVE_WINDOW)
    elif command == "press":
        press([{"Shift": 0xFFE1, "Escape": 0xFF1B, "Caps": 0xFFE5}[words[0]]])
    elif command == "enter":
        press([*map(ord, " ".join(words)), 0xFF0D])
    elif command == "revoke":
        tokens.clear()
        for session in filter(lambda it: it.remote or it.bound, sessions.values()):
            session.close()
            details = Variant("(a{sv})", ({},))
            bus.emit_signal(
                session.owner, session.path, PORTAL + "Session", "Closed", details
            )
    else:
        for session in filter(lambda it: it.bound, sessions.values()):
            session.emit("GlobalShortcuts", command, "sta{sv}", words[0], 0, {})
    bus.flush_sync()
    record("done")
    return True


def describe(interface):
    xml = "".join(
        f'<property name="{it}" type="u" access="read"/>' for it in properties
    )
    for method, (takes, gives) in INTERFACES[interface].items():
        arguments = [f'<arg type="{it}" direction="in"/>' for it in takes.split()]
        arguments += [f'<arg type="{it}" direction="out"/>' for it in gives]
        xml += f'<method name="{method}">{"".join(arguments)}</method>'
    node = f'<node><interface name="{interface}">{xml}</interface></node>'
    return Gio.DBusNodeInfo.new_for_xml(node)


nodes = [describe(interface) for interface in INTERFACES]
for node in nodes:
    bus.register_object(PATH, node.interfaces[0], on_call, on_get)
Gio.bus_own_name_on_connection(bus, PORTAL + "Desktop", 0, lambda *_: record("ready"))
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN, on_user)
GLib.MainLoop().run()
