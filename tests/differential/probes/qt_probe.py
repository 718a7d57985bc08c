"""Lists the controls of a Qt 5 or Qt 6 app, and reports its state from the widgets themselves."""

import importlib
from pathlib import Path

import common
from common import BUTTON, ROW, TEXT, TOGGLE, holds_middle, note, rectangle, spot

BINDING = "PyQt6" if "libQt6Core" in Path("/proc/self/maps").read_text() else "PyQt5"
Qt = importlib.import_module(f"{BINDING}.QtCore").Qt
W = importlib.import_module(f"{BINDING}.QtWidgets")
App = W.QApplication

SIGNALS = {
    W.QAbstractButton: ["clicked", "toggled", "pressed", "released"],
    W.QGroupBox: ["clicked", "toggled"],
    W.QComboBox: ["activated", "currentIndexChanged"],
    W.QLineEdit: ["textEdited", "returnPressed"],
    W.QAbstractSlider: ["actionTriggered", "valueChanged"],
    W.QTabBar: ["tabBarClicked", "currentChanged"],
    W.QHeaderView: ["sectionClicked"],
    W.QAbstractItemView: ["clicked", "doubleClicked", "activated"],
}
UNCOUNTED = ["textEdited", "actionTriggered", "valueChanged"]
COMPOSITES = (W.QComboBox, W.QAbstractSpinBox)
MAX_ROWS = 2


def kind(thing):
    return thing.metaObject().className()


def parts(widget):
    return [it for it in widget.children() if isinstance(it, W.QWidget)]


def walk(widget):
    if widget.isVisible():
        yield widget
        if not isinstance(widget, COMPOSITES):
            for child in parts(widget):
                if not child.isWindow():
                    yield from walk(child)


def windows():
    return [
        it for it in App.topLevelWidgets() if it.isVisible() and kind(it) != "QTipLabel"
    ]


def widgets():
    return [widget for window in windows() for widget in walk(window)]


def name(widget):
    """An id from its place among the widgets, where it was first seen."""
    if not widget.property("probeName"):
        parent, place = widget.parentWidget(), ""
        if parent:
            alike = [it for it in parts(parent) if kind(it) == kind(widget)]
            place = f"{name(parent)}/{alike.index(widget)}"
        widget.setProperty("probeName", place + kind(widget).removeprefix("Q"))
    return widget.property("probeName")


def owner(widget):
    parent = widget.parentWidget()
    return parent if isinstance(parent, COMPOSITES) else widget


def plain(text):
    return text.replace("&", "").partition("\t")[0].strip()


def place(widget, part=None):
    """Where a widget or a part of it is, if a person can click there."""
    part = widget.rect() if part is None else part
    corner = widget.mapToGlobal(part.topLeft())
    own = rectangle(corner.x(), corner.y(), part.width(), part.height())
    screen = App.primaryScreen().size()
    shows = widget.isVisible() and widget.visibleRegion().contains(part.center())
    return (
        own
        if shows
        and widget.isEnabled()
        and holds_middle(rectangle(0, 0, screen.width(), screen.height()), own)
        else None
    )


def is_new(thing):
    new = not thing.property("probeWatched")
    thing.setProperty("probeWatched", True)
    return new


def watch(widget):
    if not is_new(widget) or isinstance(widget, W.QScrollBar):
        return
    own = name(widget)
    for signal in [
        it
        for base, signals in SIGNALS.items()
        if isinstance(widget, base)
        for it in signals
    ]:
        getattr(widget, signal).connect(
            lambda *_, signal=signal: note(own, signal, signal not in UNCOUNTED)
        )
    if isinstance(widget, (W.QLineEdit, W.QAbstractSpinBox)):
        line = widget.findChild(W.QLineEdit) or widget

        def on_focus(_old, new):
            # What the app has put there is no edit, though a Tab on its way through commits it.
            if new in (widget, line):
                common.texts[own] = widget.text()

        App.instance().focusChanged.connect(on_focus)
        widget.editingFinished.connect(lambda: common.note_commit(own, widget.text()))


def watch_all():
    for widget in widgets():
        watch(widget)
        if isinstance(widget, (W.QLineEdit, W.QAbstractSpinBox)):
            common.texts[name(widget)] = widget.text()


def value(widget):
    if isinstance(widget, (W.QAbstractButton, W.QGroupBox)):
        state = (
            widget.checkState()
            if isinstance(widget, W.QCheckBox)
            else widget.isChecked()
        )
        return str(state) if widget.isCheckable() else None
    if isinstance(widget, (W.QSpinBox, W.QDoubleSpinBox, W.QSlider, W.QDial)):
        return widget.value()
    if isinstance(widget, W.QLineEdit):
        return widget.text()
    if isinstance(widget, (W.QComboBox, W.QTabBar, W.QStackedWidget)):
        return widget.currentIndex()
    if isinstance(widget, (W.QTextEdit, W.QPlainTextEdit)):
        return widget.toPlainText()
    if isinstance(widget, W.QHeaderView):
        return [widget.sortIndicatorSection(), str(widget.sortIndicatorOrder())]
    if isinstance(widget, W.QAbstractItemView) and widget.model():
        return {
            "selected": sorted(map(address, widget.selectionModel().selectedIndexes()))[
                :50
            ],
            "cursor": address(widget.currentIndex()),
            "cells": [
                [str(it.data()), str(it.data(Qt.ItemDataRole.CheckStateRole))]
                for it in cells(widget, 6)
            ],
        }
    return None


def address(index):
    return (
        f"{address(index.parent())}/{index.row()},{index.column()}"
        if index.isValid()
        else ""
    )


def cells(view, rows):
    model, root = view.model(), view.rootIndex()
    found = [
        model.index(row, column, root) for row in range(rows) for column in range(2)
    ]
    return [it for it in found if it.isValid()]


def cursor(widget):
    if isinstance(widget, W.QLineEdit):
        return [widget.cursorPosition(), widget.selectedText()]
    if isinstance(widget, (W.QTextEdit, W.QPlainTextEdit)):
        return [widget.textCursor().position(), widget.textCursor().anchor()]
    return None


def can_undo(widget):
    if isinstance(widget, W.QLineEdit):
        return widget.isUndoAvailable()
    return (
        widget.document().isUndoAvailable()
        if isinstance(widget, (W.QTextEdit, W.QPlainTextEdit))
        else None
    )


def state():
    shown, focus = widgets(), App.focusWidget()
    grabs = (
        W.QWidget.mouseGrabber(),
        W.QWidget.keyboardGrabber(),
        App.activePopupWidget(),
    )
    return {
        "values": {name(it): found for it in shown if (found := value(it)) is not None},
        "focus": focus and name(owner(focus)),
        "cursor": cursor(focus),
        "undo": sorted(name(it) for it in shown if can_undo(it)),
        "open": sorted(map(kind, windows()))
        + [f"grab {kind(it)}" for it in grabs if it],
    }


def part_of(widget, key, part):
    return spot(f"{name(widget)} {key}", lambda: place(widget, part()))


def styled_part(widget, option, control, part):
    """The rectangle that the style gives a part of a widget."""
    option.initFrom(widget)
    return widget.style().subControlRect(control, option, part, widget)


def slider_trial(slider):
    def handle():
        option = W.QStyleOptionSlider()
        option.orientation, option.minimum, option.maximum = (
            slider.orientation(),
            slider.minimum(),
            slider.maximum(),
        )
        option.sliderPosition = slider.value()
        option.upsideDown = slider.invertedAppearance() != (
            slider.orientation() == Qt.Orientation.Vertical
        )
        return styled_part(
            slider,
            option,
            W.QStyle.ComplexControl.CC_Slider,
            W.QStyle.SubControl.SC_SliderHandle,
        )

    key = (
        "Up"
        if (slider.value() < slider.maximum()) != slider.invertedControls()
        else "Down"
    )
    return common.slide(name(slider), part_of(slider, "handle", handle), key)


def menu_trials(menu, path, entries):
    for action in menu.actions():
        text = plain(action.text())
        if text and action.isEnabled() and not action.isSeparator():
            entry = part_of(
                menu, text, lambda action=action: menu.actionGeometry(action)
            )
            submenu = next(
                (
                    it
                    for it in App.allWidgets()
                    if isinstance(it, W.QMenu) and it.menuAction() is action
                ),
                None,
            )
            if submenu:
                yield from menu_trials(submenu, [*path, text], [*entries, entry])
            elif path:
                if is_new(action):
                    action.triggered.connect(
                        lambda *_, text=text: note(text, "triggered", True)
                    )
                yield common.menu_item([*path, text], [*entries, entry])


def cell_trials(view):
    for index in cells(view, MAX_ROWS):
        row, column = index.row(), index.column()

        def area(row=row, column=column):
            box = view.visualRect(view.model().index(row, column, view.rootIndex()))
            return box.intersected(view.viewport().rect())

        cell, label = (
            part_of(view.viewport(), f"{row},{column}", area),
            str(index.data() or ""),
        )
        if row == column == 1:
            yield common.double_click(cell, "cell", label)
        else:
            yield common.click(cell, "cell", label, [*ROW, "checkbox"])


def box_of(widget):
    """The spot of a check box's own box. A click on the empty space after its text does nothing."""
    box = widget.rect()
    box.setWidth(16)
    box.setHeight(min(box.height(), 20))
    return spot(name(widget), lambda: place(widget, box))


def trials_of(widget):
    own = name(widget)
    if isinstance(widget, W.QComboBox):
        texts = [widget.itemText(it) for it in range(min(widget.count(), 4))]
        others = [
            at
            for at, it in enumerate(texts)
            if it and at != widget.currentIndex() and texts.count(it) == 1
        ]
        if others and not widget.isEditable():
            view, at = widget.view(), others[-1]
            option = part_of(
                view.viewport(),
                at,
                lambda: view.visualRect(widget.model().index(at, 0)),
            )
            yield common.choose(own, own, option, texts[at])
    elif isinstance(widget, (W.QSpinBox, W.QDoubleSpinBox)):
        rises = widget.value() < widget.maximum()
        number = widget.value() + widget.singleStep() * (1 if rises else -1)
        text = part_of(widget, "text", widget.findChild(W.QLineEdit).geometry)
        trial = common.retype(own, "spin button", f"{number:g}", text)
        # The app would act on each digit that is typed, so the person uses an arrow key.
        trial["moves"][1:3] = [{"key": "Up" if rises else "Down"}]
        yield trial
    elif isinstance(widget, W.QLineEdit):
        if not (widget.isReadOnly() or widget.validator() or widget.inputMask()):
            yield common.retype(own, "field", TEXT)
    elif isinstance(widget, W.QSlider):
        yield slider_trial(widget)
    elif isinstance(widget, (W.QCheckBox, W.QRadioButton)):
        yield common.click(box_of(widget), kind(widget), plain(widget.text()), TOGGLE)
    elif isinstance(widget, W.QAbstractButton):
        roles = (
            [*TOGGLE, "tab", "menuitem"]
            if widget.isCheckable() or not widget.text()
            else [*BUTTON, "tab"]
        )
        if not isinstance(widget.parentWidget(), (W.QTableView, W.QDockWidget)):
            yield common.click(own, kind(widget), plain(widget.text()), roles)
    elif isinstance(widget, W.QGroupBox) and widget.isCheckable():
        yield common.click(box_of(widget), "group box", plain(widget.title()), TOGGLE)
    elif isinstance(widget, W.QTabBar) and widget.count() > 1:
        at = (widget.currentIndex() + 1) % widget.count()
        yield common.click(
            part_of(widget, at, lambda: widget.tabRect(at)),
            "tab",
            plain(widget.tabText(at)),
            ["tab"],
        )
    elif isinstance(widget, W.QHeaderView):
        if (
            widget.orientation() == Qt.Orientation.Horizontal
            and widget.sectionsClickable()
        ):
            first = widget.viewport().rect()
            first.setWidth(widget.sectionSize(0))
            yield common.click(
                part_of(widget.viewport(), 0, lambda: first),
                "header",
                "",
                ["columnheader"],
            )
    elif isinstance(widget, W.QAbstractItemView) and widget.model():
        yield from cell_trials(widget)
    elif isinstance(widget, W.QMenuBar):
        yield from menu_trials(widget, [], [])


def trials():
    found = []
    for widget in (
        walk(App.activeModalWidget()) if App.activeModalWidget() else widgets()
    ):
        if place(widget):
            spot(name(widget), lambda widget=widget: place(widget))
            found += [
                it
                for it in trials_of(widget)
                if it["id"] not in common.spots or common.spots[it["id"]]()
            ]
    # Those that turn a page come last, so that the app need not start again for the others.
    return sorted(found, key=lambda it: it["kind"] in ("tab", "menu item"))


def start():
    common.serve(trials, state, watch_all)
