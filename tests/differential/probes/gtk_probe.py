"""Lists the controls of a GTK 3 or GTK 4 app, and reports its state from the widgets themselves."""

import common
from common import BUTTON, ROW, TEXT, TOGGLE, note, spot
from gi.repository import GObject
from gtk_widgets import (
    IS_4,
    Gtk,
    ancestors,
    caption,
    children,
    is_popup,
    kind,
    name,
    place,
    row_text,
    walk,
    widgets,
    windows,
)

COUNTED = [
    "clicked",
    "toggled",
    "row-activated",
    "child-activated",
    "item-activated",
    "state-set",
]
UNCOUNTED = [
    "changed",
    "value-changed",
    "change-value",
    "switch-page",
    "row-selected",
    "cursor-changed",
]
COMPOSITES = (Gtk.ComboBox, Gtk.SpinButton, Gtk.Entry) + (
    (Gtk.DropDown, Gtk.MenuButton, Gtk.ScaleButton) if IS_4 else ()
)
TOGGLES = (Gtk.ToggleButton, Gtk.CheckButton, Gtk.Switch) + (
    () if IS_4 else (Gtk.CheckMenuItem,)
)
FIELDS = (Gtk.Entry, Gtk.SpinButton, Gtk.SearchEntry) + (
    (Gtk.PasswordEntry,) if IS_4 else ()
)
MAX_ROWS = 2
watched = set()


def owner(widget):
    """The control that a widget is a part of, or the widget itself."""
    return next(
        (
            it
            for it in reversed([widget, *ancestors(widget)])
            if isinstance(it, COMPOSITES)
        ),
        widget,
    )


def log(widget, signal):
    # A dialog that has closed can go on filling its lists.
    if widget.get_mapped() or signal == "toggled":
        note(name(widget), signal, signal in COUNTED)


def watch(widget):
    if widget in watched or owner(widget) is not widget or kind(widget) == "Scrollbar":
        return
    watched.add(widget)
    for signal in COUNTED + UNCOUNTED:
        if GObject.signal_lookup(signal, type(widget)):
            widget.connect(signal, lambda it, *_, signal=signal: log(it, signal))
    if isinstance(widget, FIELDS):
        watch_field(widget)
    if not IS_4 and isinstance(widget, Gtk.MenuItem) and not widget.get_submenu():
        menu = widget.get_parent()
        if not (is_popup(menu) and isinstance(menu.get_attach_widget(), Gtk.ComboBox)):
            widget.connect("activate", lambda it: note(name(it), "activate", True))


def watch_field(field):
    def leave(*_):
        common.note_commit(name(field), field.get_text())

    if IS_4:
        controller = Gtk.EventControllerFocus()
        controller.connect("leave", leave)
        field.add_controller(controller)
    else:
        field.connect_after("focus-out-event", leave)
    if GObject.signal_lookup("activate", type(field)):
        field.connect("activate", lambda it: note(name(it), "activate", True))


def watch_all():
    for widget in widgets():
        watch(widget)
        if isinstance(widget, FIELDS):
            common.texts[name(widget)] = widget.get_text()


def value(widget):
    if isinstance(widget, Gtk.CheckButton) and widget.get_inconsistent():
        return "mixed"
    if isinstance(widget, TOGGLES):
        return widget.get_active()
    if isinstance(widget, (Gtk.SpinButton, Gtk.Scale)):
        return round(widget.get_value(), 3)
    if isinstance(widget, FIELDS):
        return widget.get_text()
    if isinstance(widget, Gtk.ComboBox):
        return widget.get_active()
    if isinstance(widget, Gtk.Notebook):
        return widget.get_current_page()
    if isinstance(widget, Gtk.Expander):
        return widget.get_expanded()
    if isinstance(widget, Gtk.Stack):
        return widget.get_visible_child_name()
    if isinstance(widget, (Gtk.ListBoxRow, Gtk.FlowBoxChild)):
        return widget.is_selected()
    if isinstance(widget, Gtk.TextView):
        return widget.get_buffer().props.text
    if isinstance(widget, Gtk.IconView):
        return sorted(map(str, widget.get_selected_items()))
    if isinstance(widget, Gtk.TreeView) and widget.get_model():
        selected = list(map(str, widget.get_selection().get_selected_rows()[1]))
        return {
            "selected": selected,
            "cursor": str(widget.get_cursor()[0]),
            "rows": rows(widget.get_model()),
        }
    if IS_4 and isinstance(widget, Gtk.DropDown):
        return widget.get_selected()
    if IS_4 and isinstance(widget, (Gtk.ListView, Gtk.GridView)) and widget.get_model():
        return widget.get_model().get_selection().get_minimum()
    return None


def rows(model):
    columns = [
        it
        for it in range(model.get_n_columns())
        if model.get_column_type(it).name in ("gchararray", "gboolean")
    ]
    return [
        [row[it] for it in columns] for _, row in zip(range(20), model, strict=False)
    ]


def cursor(widget):
    if isinstance(widget, Gtk.Editable):
        return [widget.get_position(), *widget.get_selection_bounds()]
    if isinstance(widget, Gtk.TextView):
        return widget.get_buffer().props.cursor_position
    return None


def state():
    shown = widgets()
    # While a menu is open, the app's window keeps its own focus.
    focus = next((it.get_focus() for it in windows() if it.is_active()), None)
    popups = [it for it in shown if is_popup(it)]
    grab = None if IS_4 else Gtk.grab_get_current()
    buffers = {
        name(it): it.get_buffer()
        for it in shown
        if IS_4 and isinstance(it, Gtk.TextView)
    }
    return {
        "values": {
            name(it): found
            for it in shown
            if owner(it) is it and (found := value(it)) is not None
        },
        "focus": focus and name(owner(focus)),
        "cursor": cursor(focus),
        "undo": {key: it.get_can_undo() for key, it in buffers.items()},
        "open": sorted(map(name, windows() + popups))
        + ([f"grab {kind(grab)}"] if grab else []),
    }


def entry_in_popup(text):
    """The spot of a text in the innermost open menu or list that has it."""

    def locate():
        parts = [part for popup in widgets() if is_popup(popup) for part in walk(popup)]
        texts = [
            it
            for it in parts
            if isinstance(it, (Gtk.Label, Gtk.CellView)) and caption(it) == text
        ]
        return place(texts[-1]) if texts else None

    return spot(f"entry {text}", locate)


def part_of(widget, key, part):
    return spot(f"{name(widget)} {key}", lambda: place(widget, part()))


def menu_trials(menu, path, entries):
    """The trials of a GTK 3 menu's items."""
    texts = list(map(caption, menu.get_children()))
    for item, text in zip(menu.get_children(), texts, strict=True):
        if (
            text
            and texts.count(text) == 1
            and item.get_visible()
            and item.is_sensitive()
        ):
            watch(item)
            entry = (
                entry_in_popup(text)
                if path
                else spot(name(item), lambda item=item: place(item))
            )
            if item.get_submenu():
                yield from menu_trials(
                    item.get_submenu(), [*path, text], [*entries, entry]
                )
            elif path:
                yield common.menu_item([*path, text], [*entries, entry])


def drop_down_trials(widget):
    if isinstance(widget, Gtk.ComboBox):
        model, current = widget.get_model() or [], widget.get_active()
        texts = [row_text(row) for _, row in zip(range(6), model, strict=False)]
    else:
        texts, current = (
            [getattr(it, "get_string", str)() for it in widget.get_model() or []][:6],
            widget.get_selected(),
        )
    others = [
        it
        for at, it in enumerate(texts)
        if it and at != current and texts.count(it) == 1
    ]
    if others and not getattr(widget, "get_has_entry", bool)():
        yield common.choose(
            name(widget), name(widget), entry_in_popup(others[-1]), others[-1]
        )


def cell_trials(view):
    columns = [it for it in view.get_columns() if it.get_visible()]
    for at, row in zip(range(MAX_ROWS), view.get_model() or [], strict=False):
        for column in columns:
            cells = [
                it
                for it in column.get_cells()
                if isinstance(it, (Gtk.CellRendererText, Gtk.CellRendererToggle))
            ]
            if len(cells) != 1 or (
                column is not columns[-1]
                and at
                and isinstance(cells[0], Gtk.CellRendererText)
            ):
                continue

            def area(path=row.path, column=column):
                box = view.get_cell_area(path, column)
                return (
                    *view.convert_bin_window_to_widget_coords(box.x, box.y),
                    box.width,
                    box.height,
                )

            cell = part_of(view, f"{at},{columns.index(column)}", area)
            if isinstance(cells[0], Gtk.CellRendererToggle):
                yield common.click(cell, "check cell", "", [*ROW, "checkbox"])
            else:
                yield (
                    common.double_click(cell, "cell", "")
                    if at
                    else common.click(cell, "cell", "", ROW)
                )


def slider_trial(scale):
    if IS_4:
        knob = next(
            it for it in walk(scale, mapped=False) if it.get_css_name() == "slider"
        )
        handle = spot(name(knob), lambda: place(knob))
    else:

        def part():
            (start, end), track = scale.get_slider_range(), scale.get_range_rect()
            if scale.props.orientation == Gtk.Orientation.HORIZONTAL:
                return start, track.y, end - start, track.height
            return track.x, start, track.width, end - start

        handle = part_of(scale, "handle", part)
    is_last = scale.get_value() >= scale.get_adjustment().get_upper()
    return common.slide(name(scale), handle, "minus" if is_last else "plus")


def is_among_first(row):
    return [
        it
        for it in children(row.get_parent())
        if type(it) is type(row) and it.get_mapped()
    ].index(row) < MAX_ROWS


def trials_of(widget):
    own, text = name(widget), caption(widget)
    if isinstance(widget, (Gtk.ComboBox, Gtk.DropDown) if IS_4 else Gtk.ComboBox):
        yield from drop_down_trials(widget)
    elif isinstance(widget, Gtk.SpinButton):
        step = widget.get_increments()[0] * (
            1 if widget.get_value() < widget.get_range()[1] else -1
        )
        start = part_of(widget, "text", lambda: (0, 0, 24, 24))
        yield common.retype(
            own,
            "spin button",
            f"{widget.get_value() + step:.{widget.get_digits()}f}",
            start,
        )
    elif isinstance(widget, FIELDS):
        if widget.get_editable():
            yield common.retype(own, "field", TEXT)
    elif isinstance(widget, Gtk.Scale):
        yield slider_trial(widget)
    elif isinstance(widget, Gtk.ScaleButton):
        yield common.click(own, "scale button", text, [*BUTTON, "slider"])
    elif isinstance(widget, Gtk.MenuButton):
        yield common.click(own, "menu button", text, TOGGLE)
    elif isinstance(widget, (Gtk.Switch, Gtk.CheckButton, Gtk.ToggleButton)):
        yield common.click(own, kind(widget), text, [*TOGGLE, "tab", "combobox"])
    elif isinstance(widget, Gtk.Button) and not isinstance(widget, Gtk.LinkButton):
        is_header = isinstance(widget.get_parent(), Gtk.TreeView)
        yield common.click(
            own, kind(widget), text, [*TOGGLE, "columnheader"] if is_header else BUTTON
        )
    elif isinstance(widget, Gtk.Expander) and widget.get_label_widget():
        title = widget.get_label_widget()
        yield common.click(
            spot(name(title), lambda: place(title)), "expander", caption(title), BUTTON
        )
    elif isinstance(widget, Gtk.Notebook) and widget.get_show_tabs():
        tab = widget.get_tab_label(
            widget.get_nth_page((widget.get_current_page() + 1) % widget.get_n_pages())
        )
        if tab:
            yield common.click(
                spot(name(tab), lambda: place(tab)), "tab", caption(tab), ["tab"]
            )
    elif isinstance(widget, Gtk.TreeView):
        yield from cell_trials(widget)
    elif (
        isinstance(widget, (Gtk.ListBoxRow, Gtk.FlowBoxChild))
        or kind(widget) == "ListItemWidget"
    ):
        label = next((it for it in walk(widget) if isinstance(it, Gtk.Label)), None)
        if label and is_among_first(widget):
            yield common.click(
                spot(name(label), lambda: place(label)), "row", text, ROW
            )
    elif not IS_4 and isinstance(widget, Gtk.MenuBar):
        yield from menu_trials(widget, [], [])


def is_window_button(widget):
    context = widget.get_style_context()
    return any(context.has_class(it) for it in ("close", "minimize", "maximize"))


def trials():
    found = []
    for widget in [
        it
        for window in windows()
        if window.is_active() or len(windows()) == 1
        for it in walk(window)
    ]:
        if owner(widget) is widget and place(widget) and not is_window_button(widget):
            spot(name(widget), lambda widget=widget: place(widget))
            found += [
                it
                for it in trials_of(widget)
                if it["id"] not in common.spots or common.spots[it["id"]]()
            ]
    # Those that turn a page come last, so that the app need not start again for the others.
    return sorted(found, key=lambda it: it["kind"] in ("tab", "menu item"))


def start():
    # A spinner would keep a processor busy.
    Gtk.Settings.get_default().props.gtk_enable_animations = False
    common.serve(trials, state, watch_all)
