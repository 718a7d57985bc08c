//! Sets a cell of a table or a spreadsheet.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, Button};
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
};

use super::{
    keyboard::Keyboard,
    pointer,
    replace::kept_old_text,
    set::set,
    sheet::{self, Sheet},
};
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{
        fields::is_field,
        focus::is_in_page,
        sheet::{Fill, is_in_sheet, is_range, sheet_range},
        target::Target,
        view::{ALONE, SHOWING},
    },
    observe::Wait,
};

const EDITOR_TIME: Duration = Duration::from_secs(3);

pub(super) async fn set_cell(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let node = target.node();
    if let Some(control) = node
        .walk()
        .skip(1)
        .find(|part| is_field(part) || part.role.is_checkable())
    {
        return Box::pin(set(
            permit,
            &Target::of(&target.view, control),
            value,
            false,
        ))
        .await;
    }
    if let Some(fill) = Fill::of(target, value)? {
        return sheet::fill(permit, target, &fill).await;
    }
    if value.contains(['\n', '\t']) || is_range(node) {
        return Err(Error::invalid(
            "outside a spreadsheet, set takes one cell and one line without tabs; set each cell by itself, in a batch",
        ));
    }
    if !node.is(States::EDITABLE) && node.value == value && !value.is_empty() {
        return Ok(Expect::Nothing);
    }
    if let Some(cell) = sheet_range(target) {
        Sheet::around(permit, target)
            .check(&Fill::new(cell, value)?)
            .await?;
    }
    if !permit.perform(node, Action::SetText(value.into())).await? {
        let has_cursor = permit.perform(node, Action::Select).await?;
        await_end_of_edit(permit, target).await?;
        let keyboard = Keyboard::for_element(permit, target).await?;
        let finish = Chord::plain(Key::Return);
        if is_in_sheet(target) {
            Sheet::around(permit, target)
                .enter(&keyboard, value, finish)
                .await?;
        } else {
            // Unless a cell says that it is editable, keys may be a list's commands.
            if !node.is(States::EDITABLE) {
                open_cell_editor(permit, target, &keyboard, has_cursor).await?;
                keyboard
                    .press(&[Chord::shortcut('a')])
                    .await
                    .map_err(maybe_sent)?;
            }
            keyboard.type_keys(value).await?;
            // Delete drops what autocompletion has proposed, or clears the cell.
            let is_open = !value.is_empty() || !node.is(States::EDITABLE);
            let finish = [Chord::plain(Key::Delete), finish];
            keyboard
                .press(&finish[..1 + usize::from(is_open)])
                .await
                .map_err(maybe_sent)?;
        }
    }
    if !node.is(States::EDITABLE) && node.value != value {
        let has_changed = |now: &Node| now.caption() != node.caption() || now.value != node.value;
        let now = (permit.observer).watch(
            &target.view.location,
            node,
            SHOWING,
            EDITOR_TIME,
            &has_changed,
        );
        if now.await.is_ok_and(|now| !has_changed(&now)) {
            return Err(kept_old_text(node));
        }
    }
    // A formula or a formatted number does not read back as it was entered.
    Ok(if value.starts_with(char::is_alphabetic) {
        Expect::Value(node.reference, value.into())
    } else {
        Expect::Anything
    })
}

/// What has the keyboard in place of the sheet, if the target is a sheet's cell.
pub(super) fn focus_beside_sheet(cell: &Target) -> Option<Target> {
    let is_beside =
        |it: &Node| it.is(States::FOCUSED) && !matches!(it.role, Role::Cell | Role::Table);
    Target::focus(&cell.view).filter(|focus| is_in_sheet(cell) && is_beside(focus.node()))
}

/// Sees that moving the cursor has ended an earlier edit. A formula stays open, and would get the keys.
pub(super) async fn await_end_of_edit(permit: &Permit<'_>, cell: &Target) -> Result<()> {
    let Some(editor) = focus_beside_sheet(cell).filter(|it| it.node().role == Role::Paragraph)
    else {
        return Ok(());
    };
    let is_open = |now: &Node| now.is(States::FOCUSED);
    let location = &cell.view.location;
    let now = (permit.observer)
        .watch(location, editor.node(), ALONE, EDITOR_TIME, &|now| {
            !is_open(now)
        })
        .await;
    if !now.is_ok_and(|now| is_open(&now)) {
        return Ok(());
    }
    let message = format!(
        "another cell is still being edited, so nothing was typed into {}. End that edit with the \
         key Return or Escape",
        mention(cell.node())
    );
    Err(maybe_sent(Error::new(Code::Unsupported, message)))
}

/// Opens the editor by a click or by F2, and sees that a field has taken the keyboard.
async fn open_cell_editor(
    permit: &Permit<'_>,
    cell: &Target,
    keyboard: &Keyboard<'_>,
    has_cursor: bool,
) -> Result<()> {
    let (observer, location) = (permit.observer, &cell.view.location);
    let events = observer.events(location).await;
    // A toolkit that moves its cursor by a call edits on a click there, and has no key just for that.
    if has_cursor && !is_in_page(cell) {
        pointer::click(permit, cell, Button::Left, 1).await?;
    } else {
        keyboard.press(&[Chord::plain(Key::Function(2))]).await?;
    }
    let has_editor = || async {
        let Some(handle) = observer
            .reader
            .focused(location.app.key, &observer.deadline())
            .await?
        else {
            return Ok(false);
        };
        let editor = observer.probe(location, &handle, ALONE).await;
        Ok(editor
            .is_ok_and(|it| it.is(States::FOCUSED) && (is_field(&it) || it.role == Role::ComboBox)))
    };
    let wait = Wait::on(observer, events, EDITOR_TIME).waiting_for("the cell's editor");
    if wait.until(has_editor, |&is_open| is_open).await? {
        return Ok(());
    }
    let message = format!(
        "{} opens no editor, so its value was not typed. If it can be edited, open it with a double click",
        mention(cell.node())
    );
    Err(maybe_sent(Error::new(Code::Unsupported, message)))
}
