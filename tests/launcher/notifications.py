"""A notification server. The file `notification` holds what shows.

SIGINT presses its first button, and SIGHUP dismisses it.
"""

import signal
from pathlib import Path

from gi.repository import Gio, GLib

NAME, PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
NOTIFY = "".join(
    f'<arg type="{kind}"/>' for kind in ["s", "u", "s", "s", "s", "as", "a{sv}", "i"]
)
INTERFACE = f"""<node><interface name="{NAME}">
  <method name="Notify">{NOTIFY}<arg type="u" direction="out"/></method>
  <method name="GetCapabilities"><arg type="as" direction="out"/></method>
  <method name="CloseNotification"><arg type="u"/></method>
</interface></node>"""
showing = Path("notification")
actions: list[str] = []


def on_call(_bus, _sender, _path, _interface, method, arguments, call):
    if method == "GetCapabilities":
        return call.return_value(GLib.Variant("(as)", (["actions"],)))
    notify = method == "Notify"
    actions[:] = arguments[5] if notify else []
    showing.write_text(arguments[3] if notify else "")
    return call.return_value(GLib.Variant("(u)", (7,)) if notify else None)


def press():
    action = GLib.Variant("(us)", (7, actions[0]))
    return bus.emit_signal(None, PATH, NAME, "ActionInvoked", action)


def dismiss():
    showing.write_text("")
    closed = GLib.Variant("(uu)", (7, 2))
    return bus.emit_signal(None, PATH, NAME, "NotificationClosed", closed)


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
interface = Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0]
bus.register_object(PATH, interface, on_call)
Gio.bus_own_name_on_connection(bus, NAME, 0, lambda *_: showing.write_text(""))
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGINT, press)
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGHUP, dismiss)
GLib.MainLoop().run()
