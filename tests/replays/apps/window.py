"""Draws the screens that `screen.rs` describes, with either toolkit's module as `widgets`.

Each line of input is a screen to show, or null. The answer lists the handlers that have run.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import widgets

Record = dict[str, Any]
Widget = Any


class View:
    def __init__(self, screen: dict[str, Any]) -> None:
        self.screen = screen
        self.records: list[Record] = screen["records"]
        chosen = (it for it in self.records if it["id"] == screen["selected"])
        self.selected = next(chosen, None)
        self.drawn: dict[int, list[Widget]] = {}
        self.status = widgets.label(screen["notice"])

    def note(self, record: Record, of_step: bool, value: str | None = None) -> None:
        action = {"record": record["id"], "name": record["name"], "value": value}
        actions.append(action | {"of_step": of_step, "worked": self.screen["works"]})

    def press(self, own: Record | None, of_step: bool) -> None:
        """A control without a record of its own acts on the selected one."""
        record = own or self.selected
        if not record:
            return
        self.note(record, of_step)
        if of_step and self.screen["answer"]:
            widgets.set_text(self.status, self.screen["answer"].format(record["name"]))
        if of_step and self.screen["works"] and self.screen["removes"]:
            for part in self.drawn[record["id"]]:
                part.hide()

    def arranged(self, items: list[Any]) -> list[Any]:
        return items[::-1] if self.screen["rearranged"] else items

    def wrapped(self, widget: Widget) -> Widget:
        return widgets.frame("", widget) if self.screen["rearranged"] else widget

    def fields(self, record: Record) -> list[list[str]]:
        name = [self.screen["name_label"], record["name"]]
        return [name, *self.arranged(record["fields"])]

    def texts(self, record: Record) -> list[Widget]:
        return [widgets.label(value) for _, value in self.fields(record)]

    def control(self, record: Record | None) -> Widget:
        step, label = self.screen["step"], self.screen["label"]
        if record and step.endswith("Check"):
            return widgets.check(
                label or record["name"],
                lambda on: self.note(record, True, json.dumps(on)),
            )
        if record and step == "Field":
            return widgets.field(label, "", lambda text: self.note(record, True, text))
        return widgets.button(label, lambda: self.press(record, True))

    def controls(self, record: Record | None) -> list[Widget]:
        made = [self.control(record)]
        if neighbour := self.screen["neighbour"]:
            made.append(widgets.button(neighbour, lambda: self.press(record, False)))
        return self.arranged(made)

    def each(self, draw: Callable[[Record], list[Widget]]) -> list[list[Widget]]:
        self.drawn = {record["id"]: draw(record) for record in self.records}
        return list(self.drawn.values())

    def stack(self, draw: Callable[[Record], list[Widget]]) -> Widget:
        return widgets.column([part for parts in self.each(draw) for part in parts])

    def table(self) -> Widget:
        head = [widgets.label(label) for label, _ in self.fields(self.records[0])]
        rows = self.each(lambda it: self.texts(it) + self.controls(it))
        return widgets.grid([head, *rows])

    def rows(self) -> Widget:
        rows = self.each(lambda it: [widgets.row(self.texts(it) + self.controls(it))])
        return widgets.listing([row for [row] in rows])

    def card(self, record: Record) -> list[Widget]:
        content = widgets.row(self.texts(record)[1:] + self.controls(record))
        return [widgets.frame(record["name"], self.wrapped(content))]

    def section(self, record: Record) -> list[Widget]:
        name, *details = self.texts(record)
        return [
            name,
            *([widgets.row(details)] if details else []),
            *self.controls(record),
        ]

    def person(self, record: Record) -> list[Widget]:
        return [widgets.row([self.control(record), *self.texts(record)[1:]])]

    def detail(self, record: Record, draw: Callable[[str, str], Widget]) -> Widget:
        lines = widgets.column([draw(*field) for field in self.fields(record)])
        return widgets.column([self.wrapped(lines), widgets.row(self.controls(record))])

    def line(self, label: str, value: str) -> Widget:
        return widgets.label(f"{label}: {value}")

    def definition(self, label: str, value: str) -> Widget:
        return widgets.row([widgets.label(label), widgets.label(value)])

    def entry(self, label: str, value: str) -> Widget:
        return widgets.field(
            label, value, lambda text: self.note(self.records[0], False, text)
        )

    def chooser(
        self, fields: list[list[list[str]]], then: Callable[[Record], None]
    ) -> Widget:
        def choose(index: int) -> None:
            self.selected = self.records[index]
            then(self.records[index])

        return widgets.chooser(
            [label for label, _ in fields[0]],
            [[value for _, value in row] for row in fields],
            self.records.index(self.selected) if self.selected else None,
            choose,
        )

    def master_detail(self) -> Widget:
        pane = widgets.column([])

        def show(record: Record) -> None:
            widgets.fill(pane, self.detail(record, self.line))

        if self.selected:
            show(self.selected)
        label = self.screen["name_label"]
        fields = [[[label, it["name"]], it["fields"][0]] for it in self.records]
        return widgets.row([self.chooser(fields, show), pane])

    def selection(self) -> Widget:
        rows = self.chooser([self.fields(it) for it in self.records], lambda _: None)
        return widgets.column([widgets.toolbar(self.controls(None)), rows])

    def draw(self) -> Widget:
        layouts: dict[str, Callable[[], Widget]] = {
            "Table": self.table,
            "List": self.rows,
            "Cards": lambda: self.stack(self.card),
            "Sections": lambda: self.stack(self.section),
            "Checklist": lambda: self.stack(self.person),
            "Lines": lambda: self.detail(self.records[0], self.line),
            "Definitions": lambda: self.detail(self.records[0], self.definition),
            "Form": lambda: self.detail(self.records[0], self.entry),
            "MasterDetail": self.master_detail,
            "Selection": self.selection,
            "Selected": self.selection,
        }
        places = ["Dashboard", f"Inbox ({self.screen['unread']})", "Settings"]
        buttons = [widgets.button(place, lambda: None) for place in places]
        content = self.wrapped(layouts[self.screen["layout"]]())
        main = widgets.column(
            [widgets.label(self.screen["title"]), content, self.status]
        )
        if self.screen["rearranged"]:
            return widgets.row([widgets.column(buttons), main])
        return widgets.column([widgets.row(buttons), main])


def obey() -> None:
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    if screen := json.loads(line):
        widgets.show(f"{screen['title']} - Office", View(screen).draw())
        actions.clear()
    widgets.when_idle(lambda: print(json.dumps(actions), flush=True))


actions: list[dict[str, Any]] = []
widgets.run(obey)
