//! Selects and fills a spreadsheet's cells.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, CellLayout};
use deskhand_tree::{
    CellAddress, CellRange, Node, Role, States,
    keys::{Chord, Key, Modifiers},
    outline::mention,
};

use super::keyboard::Keyboard;
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{
        sheet::{Contents, Fill, is_in_sheet, may_show, sheet_range, table_of},
        target::Target,
        view::ALONE,
    },
    observe::Wait,
};

const REACT_TIME: Duration = Duration::from_secs(3);
/// How long the name box may take to follow the cursor.
const FOLLOW_TIME: Duration = Duration::from_secs(1);
/// The most cells that are selected one by one. The name box selects one range of any size.
const MAX_ADDED: u64 = 3000;
/// How many rows at the end of a range are searched for one that shows.
const MAX_FILTERED: u32 = 200;

/// A spreadsheet that a step works in.
pub(in crate::act) struct Sheet<'a> {
    permit: &'a Permit<'a>,
    table: Target,
}

impl<'a> Sheet<'a> {
    pub fn around(permit: &'a Permit<'a>, cell: &Target) -> Self {
        Self {
            permit,
            table: table_of(cell),
        }
    }

    pub async fn cell(&self, address: CellAddress) -> Result<Target> {
        let node = self.permit.observer.cell_at(&self.table, address).await?;
        Ok(Target::grafted(
            &self.table.view,
            self.table.path.clone(),
            node,
        ))
    }

    /// Refuses a fill that does not suit the hidden and merged cells, and otherwise gives those.
    pub(super) async fn check(&self, fill: &Fill<'_>) -> Result<CellLayout> {
        let observer = self.permit.observer;
        let layout = observer
            .cell_layout(&self.table, fill.with_margin(), true)
            .await?;
        fill.check(&layout)?;
        Ok(layout)
    }

    /// The text fields in the tool bars of its window, each with its bar.
    fn bar_fields(&self) -> impl Iterator<Item = (&Node, &Node)> {
        let window = self.table.lineage().get(1).copied();
        let bars = window
            .into_iter()
            .flat_map(Node::walk)
            .filter(|it| it.role == Role::Toolbar);
        bars.flat_map(|bar| {
            bar.walk()
                .filter(|it| it.role.is_text_field())
                .map(move |it| (bar, it))
        })
    }

    /// Finds the tool bar that shows the cursor's address and formula, and the cell that has the cursor.
    pub async fn formula_bar(&self) -> Result<Option<(&Node, Target)>> {
        let showing = self
            .table
            .node()
            .children
            .iter()
            .find(|it| it.is(States::FOCUSED));
        let showing = showing.and_then(|it| it.cell.parse::<CellAddress>().ok());
        for (bar, field) in Vec::from_iter(self.bar_fields()) {
            let Ok(range) = field.value.parse::<CellRange>() else {
                continue;
            };
            let address = showing.unwrap_or(range.first);
            let cursor = self.cell(address).await?;
            if range.contains(address) && (range.size() == 1 || cursor.node().is(States::FOCUSED)) {
                return Ok(Some((bar, cursor)));
            }
        }
        Ok(None)
    }

    /// Finds the field that shows the cursor's address, once the cursor has been moved to `cursor`.
    async fn name_box(&self, cursor: CellAddress) -> Result<Option<Target>> {
        let (observer, view) = (self.permit.observer, &self.table.view);
        let fields = Vec::from_iter(self.bar_fields().map(|(_, field)| field));
        let look = || async {
            for field in &fields {
                let now = observer.probe(&view.location, &field.handle, ALONE).await?;
                if now
                    .value
                    .parse()
                    .is_ok_and(|it: CellRange| it.contains(cursor))
                {
                    return Ok(Some(Target::of(view, field)));
                }
            }
            Ok(None)
        };
        Wait::polling(observer, FOLLOW_TIME)
            .until(look, Option::is_some)
            .await
    }

    /// Makes these ranges the selection, with the cursor and the keyboard in it.
    async fn select(&self, ranges: &[CellRange]) -> Result<()> {
        let total = ranges
            .iter()
            .map(|it| it.size())
            .fold(0, u64::saturating_add);
        let Some(&main) = ranges.iter().find(|it| total - it.size() <= MAX_ADDED) else {
            return Err(Error::invalid(format!(
                "beside its largest range, a selection takes at most {MAX_ADDED} cells. Name the first and last cell of each, as in C1:C65"
            )));
        };
        for &range in ranges {
            self.cell(far_corner(range)).await?;
        }
        let (permit, first) = (self.permit, self.cell(main.first).await?);
        if !permit.perform(first.node(), Action::Select).await? {
            return Err(unsupported(
                "this app's cells can be selected only by click, and click with shift",
            ));
        }
        let rest = async {
            super::cell::await_end_of_edit(permit, &first).await?;
            let is_named = self.go_to(main).await?;
            if !is_named && total > MAX_ADDED {
                return Err(unsupported(
                    "so many cells can be selected only through the name box. Show the formula bar",
                ));
            } else if !is_named {
                Keyboard::for_element(permit, &first).await?;
            }
            // The cursor's cell is not marked by itself, and would drop out of a selection of several.
            let is_done =
                |range: CellRange| total == 1 || range == main && is_named && main.size() > 1;
            for &range in ranges.iter().filter(|it| !is_done(**it)) {
                if !permit
                    .perform(self.table.node(), Action::AddCells(range))
                    .await?
                {
                    return Err(unsupported(&format!(
                        "the app cannot add {range} to a selection"
                    )));
                }
            }
            for &range in ranges.iter().filter(|_| total > 1) {
                self.await_cell(self.last_showing(range).await?, States::SELECTED)
                    .await?;
            }
            Ok(())
        };
        rest.await.map_err(maybe_sent)
    }

    /// The far corner of a range, short of any hidden rows. Those that a filter hides are never selected.
    async fn last_showing(&self, range: CellRange) -> Result<CellAddress> {
        let last = far_corner(range);
        let first_row = range.first.row.max(last.row.saturating_sub(MAX_FILTERED));
        for top in [last.row, first_row] {
            let rows = CellRange {
                first: CellAddress { row: top, ..last },
                last,
            };
            let layout = (self.permit.observer)
                .cell_layout(&self.table, rows, false)
                .await?;
            if let Some(row) = (top..=last.row).rfind(|it| !layout.hidden_rows.contains(it)) {
                return Ok(CellAddress { row, ..last });
            }
        }
        Ok(CellAddress {
            row: range.first.row,
            ..last
        })
    }

    /// Enters a range in the name box, which selects it and scrolls to it. False if there is no such box.
    async fn go_to(&self, range: CellRange) -> Result<bool> {
        let Some(name_box) = self.name_box(range.first).await? else {
            return Ok(false);
        };
        let keyboard = Keyboard::for_element(self.permit, &name_box).await?;
        keyboard.press(&[Chord::shortcut('a')]).await?;
        keyboard.type_keys(&range.to_string()).await?;
        // Delete drops the name that the box may have proposed.
        keyboard
            .press(&[Key::Delete, Key::Return].map(Chord::plain))
            .await?;
        let (location, has_left) = (&self.table.view.location, |now: &Node| {
            !now.is(States::FOCUSED)
        });
        (self.permit.observer)
            .watch(location, name_box.node(), ALONE, REACT_TIME, &has_left)
            .await?;
        self.await_cell(range.first, States::FOCUSED).await?;
        Ok(true)
    }

    async fn await_cell(&self, address: CellAddress, state: States) -> Result<()> {
        let observer = self.permit.observer;
        let wait = Wait::polling(observer, REACT_TIME).waiting_for("the selection");
        let cell = wait.until(|| observer.cell_at(&self.table, address), |it| it.is(state));
        match cell.await?.is(state) {
            true => Ok(()),
            false => Err(Error::failed(format!(
                "the app did not select {address}. It may be protected, filtered out, or part of a merged cell; see what is selected"
            ))),
        }
    }

    async fn keyboard(&self) -> Result<Keyboard<'_>> {
        Keyboard::for_window_of(self.permit, &self.table).await
    }

    /// Enters a value at the cursor, and ends the edit with `finish`.
    pub(super) async fn enter(
        &self,
        keyboard: &Keyboard<'_>,
        value: &str,
        finish: Chord,
    ) -> Result<()> {
        if value.is_empty() {
            return keyboard.press(&[Chord::plain(Key::Delete)]).await;
        }
        // After an entry, Delete drops what autocompletion has proposed.
        if value.starts_with('=') || value.parse::<f64>().is_ok_and(f64::is_finite) {
            keyboard.type_keys(value).await?;
            return keyboard
                .press(&[Chord::plain(Key::Delete), finish])
                .await
                .map_err(maybe_sent);
        }
        // Typed text is autocorrected, and so is the last word when an edit ends, unless text is selected.
        keyboard.press(&[Chord::plain(Key::Function(2))]).await?;
        let rest = async {
            let editor = self.await_editor().await?;
            if editor.node().value != value {
                self.select_all(keyboard, &editor).await?;
                keyboard.paste_or_type(value, editor.node()).await?;
                keyboard.press(&[Chord::plain(Key::Delete)]).await?;
            }
            let select_last = Chord {
                modifiers: Modifiers {
                    shift: true,
                    ..Modifiers::default()
                },
                key: Key::Left,
            };
            keyboard.press(&[select_last, finish]).await
        };
        rest.await.map_err(maybe_sent)
    }

    /// Selects an editor's text, and waits for that. Calc queues a shortcut's command, so plain keys
    /// that follow can overtake it.
    async fn select_all(&self, keyboard: &Keyboard<'_>, editor: &Target) -> Result<()> {
        keyboard.press(&[Chord::shortcut('a')]).await?;
        let observer = self.permit.observer;
        let is_done = |selected: &String| !selected.is_empty() || editor.node().value.is_empty();
        Wait::polling(observer, REACT_TIME)
            .until(|| observer.selected_text(editor), is_done)
            .await?;
        Ok(())
    }

    async fn await_editor(&self) -> Result<Target> {
        let (observer, location) = (self.permit.observer, &self.table.view.location);
        let look = || async { Ok(Target::focus(&observer.view_again(location).await?)) };
        let has_moved = |focus: &Option<Target>| {
            focus.as_ref().is_some_and(|it| {
                it.node().is(States::FOCUSED) && !matches!(it.node().role, Role::Cell | Role::Table)
            })
        };
        let wait = Wait::on_app(observer, location, REACT_TIME).await;
        let focus = wait
            .waiting_for("the cell's editor")
            .until(look, has_moved)
            .await?;
        let editor =
            focus.filter(|it| it.node().role == Role::Paragraph || it.node().role.is_text_field());
        editor.ok_or_else(|| unsupported("the cell opens no editor, so nothing was entered. It may be protected; see what the app says"))
    }

    /// Pastes rows at the cursor. They are parted by carriage returns, since Calc asks how to
    /// import a text that has line feeds. Each entry ends in a tab: Calc passes over an empty one
    /// that has none, and keeps the quotes in a row that has none.
    async fn paste(&self, fill: &Fill<'_>, rows: &[Vec<&str>], witness: CellAddress) -> Result<()> {
        let quoted = |entry: &&str| match entry.contains('"') {
            true => format!("\"{}\"\t", entry.replace('"', "\"\"")),
            false => format!("{entry}\t"),
        };
        let lines = Vec::from_iter(
            rows.iter()
                .map(|row| String::from_iter(row.iter().map(quoted))),
        );
        let (keyboard, witness) = (self.keyboard().await?, self.cell(witness).await?);
        keyboard
            .paste_only(&lines.join("\r"), witness.node())
            .await?;
        if lines.len() == 1 || !self.has_new_dialog().await? {
            return Ok(());
        }
        // The clipboard has turned them into line feeds after all. One row at a time raises no question.
        let location = &self.table.view.location;
        let dialog = Keyboard::for_window(self.permit, location, None).await?;
        dialog.press(&[Chord::plain(Key::Escape)]).await?;
        Wait::polling(self.permit.observer, REACT_TIME)
            .until(|| self.has_new_dialog(), |is_up| !is_up)
            .await?;
        for (row, line) in (fill.range.first.row..).zip(&lines) {
            let first = CellAddress {
                row,
                ..fill.range.first
            };
            self.select(&[first.into()]).await?;
            keyboard
                .paste_only(line, self.cell(first).await?.node())
                .await?;
            if self.has_new_dialog().await? {
                break;
            }
        }
        Ok(())
    }

    async fn has_new_dialog(&self) -> Result<bool> {
        let then = &self.table.view.location;
        let now = self.permit.observer.refresh(then).await?;
        Ok(now
            .app
            .windows
            .iter()
            .any(|it| then.window(it.id).is_none()))
    }

    /// Moves the cursor away and back. Until then, Calc goes on reporting the old text of the cell
    /// under it, if that has none now.
    async fn renew(&self, cursor: CellAddress) -> Result<()> {
        for row in [cursor.row ^ 1, cursor.row] {
            let cell = self.cell(CellAddress { row, ..cursor }).await?;
            self.permit.perform(cell.node(), Action::Focus).await?;
        }
        Ok(())
    }

    /// Fails unless a cell has left its old text, or that could be its new one too.
    async fn check_taken(
        &self,
        cursor: CellAddress,
        address: CellAddress,
        old: &str,
        entry: &str,
    ) -> Result<()> {
        let observer = self.permit.observer;
        // Where nothing need change, only the time that passes shows that the keys have been handled.
        let limit = if may_show(entry, old) {
            FOLLOW_TIME
        } else {
            REACT_TIME
        };
        let read = || observer.cell_at(&self.table, address);
        Wait::polling(observer, limit)
            .until(read, |now| now.value != old)
            .await?;
        if self.has_new_dialog().await? {
            let message =
                "the app has put up a dialog about the entry. See what it says, and answer it";
            return Err(Error::failed(message));
        }
        self.renew(cursor).await?;
        let now = read().await?;
        match now.value != old || may_show(entry, old) {
            true => Ok(()),
            false => Err(Error::failed(format!(
                "{} did not take its value. It may be protected",
                mention(&now)
            ))),
        }
    }
}

pub(super) async fn select_cells(permit: &Permit<'_>, targets: &[Target]) -> Result<Expect> {
    let is_beside = |it: &&Target| {
        is_in_sheet(it) && table_of(it).node().handle == table_of(&targets[0]).node().handle
    };
    let ranges = targets
        .iter()
        .map(|it| Some(it).filter(is_beside).and_then(sheet_range));
    let (Some(ranges), Some(first)) = (ranges.collect::<Option<Vec<_>>>(), targets.first()) else {
        return Err(Error::invalid(
            "cells can be selected only with other cells of the same sheet",
        ));
    };
    Sheet::around(permit, first).select(&ranges).await?;
    Ok(Expect::Checked {
        changed: true,
        met: true,
    })
}

pub(super) async fn fill(permit: &Permit<'_>, target: &Target, fill: &Fill<'_>) -> Result<Expect> {
    let (sheet, range) = (Sheet::around(permit, target), fill.range);
    sheet.cell(range.last).await?;
    let layout = sheet.check(fill).await?;
    let old = permit
        .observer
        .filled_cells(&sheet.table, range)
        .await?
        .cells;
    let old_text = |cell: CellAddress| {
        let found = old.binary_search_by_key(&cell, |(address, _)| *address);
        found.map_or("", |index| &old[index].1)
    };
    // The cell that is surest to change shows that the fill has arrived.
    let entries = range
        .cells()
        .filter(|cell| !layout.hides(*cell))
        .filter_map(|cell| Some((cell, fill.entry(cell)?)));
    let (witness, entry) = entries
        .min_by_key(|&(cell, entry)| {
            (
                may_show(entry, old_text(cell)),
                !old_text(cell).is_empty(),
                entry == old_text(cell),
                cell == range.first,
            )
        })
        .unwrap_or((range.first, ""));
    match &fill.contents {
        Contents::Same(value) => {
            sheet.select(&[range]).await?;
            // Calc's key for entering into all selected cells.
            let finish = Chord {
                modifiers: Modifiers {
                    alt: true,
                    ..Modifiers::default()
                },
                key: Key::Return,
            };
            let keyboard = sheet.keyboard().await.map_err(maybe_sent)?;
            sheet.enter(&keyboard, value, finish).await
        }
        Contents::Block(rows) => {
            sheet.select(&[range.first.into()]).await?;
            sheet.paste(fill, rows, witness).await
        }
    }
    .map_err(maybe_sent)?;
    sheet
        .check_taken(range.first, witness, old_text(witness), entry)
        .await
        .map_err(maybe_sent)?;
    Ok(Expect::Checked {
        changed: true,
        met: true,
    })
}

/// A range's last cell. Of whole rows or columns, one that is near enough for any sheet to have it.
fn far_corner(range: CellRange) -> CellAddress {
    let near = |last: u32| if last == CellRange::END { 255 } else { last };
    CellAddress {
        row: near(range.last.row),
        column: near(range.last.column),
    }
}

fn unsupported(why: &str) -> Error {
    Error::new(Code::Unsupported, why)
}
