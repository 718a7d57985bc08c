//! Reads from the app what the policy needs to know about a step, and has it judged.

use std::sync::Arc;

use deskhand_desktop::{Code, Result};
use deskhand_platform::Scope;
use deskhand_tree::{
    CellAddress, Node, Role, States,
    outline::title,
    risk::{ends_form, is_final_item, stake},
};

use crate::{
    model::{
        fields::is_field,
        focus::is_page,
        sheet::{Fill, table_of},
        step::Step,
        target::Target,
        view::{EVERYTHING, View},
    },
    observe::{Observer, menus},
    policy::{Facts, Loss, Risk, may_be_shortcut, may_show_clipboard, may_submit_unseen},
};

const MAX_FIELDS: usize = 20;
/// How many of a sheet's cells are read at a time.
const BLOCK_ROWS: u32 = 100;
const BLOCK_COLUMNS: u32 = 256;

/// The question to ask before this step, if any. `denied` if the policy refuses it.
pub(super) async fn judge(
    observer: &Observer<'_>,
    step: &Step,
    view: &Arc<View>,
    targets: &[Target],
) -> Result<Option<Risk>> {
    let (policy, first) = (observer.policy, targets.first());
    let mut facts = Facts::default();
    if policy.binds() && may_show_clipboard(step, first) {
        facts.clipboard_refusal = observer
            .reader
            .clipboard_refusal(&observer.deadline())
            .await?;
    }
    if policy.asks_in(&view.location.app) {
        facts.shortcut_item = shortcut_item(observer, step, first).await?;
        for loss in Loss::of(step, first) {
            if facts.unread_line.is_none() {
                facts.unread_line = unread_line(observer, view, loss).await?;
            }
        }
    }
    match with_whole_context(observer, step, targets).await {
        Some(target) => policy.judge(step, &target.view, std::slice::from_ref(&target), facts),
        None => policy.judge(step, view, targets, facts),
    }
}

/// The target of a click that commits, or of Return in a long form, in a view that also has what is
/// scrolled away. The warning, the record's name or the form's button may be there.
async fn with_whole_context(
    observer: &Observer<'_>,
    step: &Step,
    targets: &[Target],
) -> Option<Target> {
    let [target] = targets else {
        return None;
    };
    if !observer.policy.asks_in(&target.view.location.app) {
        return None;
    }
    if may_submit_unseen(step, target) {
        return Some(observer.with_scrolled_away(target).await);
    }
    let commits = |it: &Target| stake(&it.view.root, &it.path).is_some();
    let may_commit = || commits(target) || ends_form(&target.node().name);
    if !matches!(step, Step::Click(_)) || !may_commit() {
        return None;
    }
    Some(observer.with_scrolled_away(target).await).filter(commits)
}

/// The menu item, if it is hard to undo, that the step's one chord is the shortcut of.
async fn shortcut_item(
    observer: &Observer<'_>,
    step: &Step,
    focus: Option<&Target>,
) -> Result<Option<String>> {
    let (Step::Keys { chords, .. }, Some(focus)) = (step, focus) else {
        return Ok(None);
    };
    let chord = match chords[..] {
        [chord] if may_be_shortcut(chord, focus.node()) => chord,
        _ => return Ok(None),
    };
    let bar = match observer.menu_bar(&focus.view.location, EVERYTHING).await {
        Err(error) if matches!(error.code, Code::Unsupported | Code::NoTree) => return Ok(None),
        other => other?,
    };
    let items = menus::items(&bar, &[]);
    let mut bound =
        (items.iter().map(|item| item.node)).filter(|item| item.shortcut.parse() == Ok(chord));
    let is_final = |item: &&Node| is_final_item(&focus.view.root, &item.name);
    Ok(bound.find(is_final).map(title))
}

/// The first line that would be lost, of those that this agent has not seen.
async fn unread_line(
    observer: &Observer<'_>,
    view: &Arc<View>,
    loss: Loss<'_>,
) -> Result<Option<String>> {
    let (old, new) = match loss {
        Loss::Cells => return unseen_cell(observer, view).await,
        Loss::Field(field, value) => match Fill::of(field, value)? {
            Some(fill) => (text_to_fill(observer, field, &fill).await?, ""),
            None => (text_to_set(observer, field).await?, value),
        },
        Loss::Selection(focus) => (text_under_keys(observer, focus).await?, ""),
        Loss::AnySelection => {
            let mut selected = Vec::new();
            for field in view
                .root
                .walk()
                .filter(|node| is_field(node))
                .take(MAX_FIELDS)
            {
                selected.push(observer.selected_text(&Target::of(view, field)).await?);
            }
            (
                selected
                    .into_iter()
                    .max_by_key(String::len)
                    .unwrap_or_default(),
                "",
            )
        }
    };
    Ok(first_unseen(observer, &old, new))
}

/// The text that `set` would replace. A password can never be shown, and a number or a choice is
/// no text to lose, so those count as empty.
async fn text_to_set(observer: &Observer<'_>, target: &Target) -> Result<String> {
    let node = target.node();
    let holds_text = is_field(node) && node.role != Role::SpinButton || node.role == Role::Cell;
    if !holds_text || node.is(States::PASSWORD) {
        return Ok(String::new());
    }
    let whole = match node.length.is_some() || node.role == Role::Document {
        true => observer.masked_text(target).await?,
        false => None,
    };
    Ok(whole.unwrap_or(node.value.clone()))
}

/// The texts of the cells that a fill would change, a line for each.
async fn text_to_fill(observer: &Observer<'_>, first: &Target, fill: &Fill<'_>) -> Result<String> {
    let cells = observer
        .filled_cells(&table_of(first), fill.range)
        .await?
        .cells;
    let lost = cells
        .into_iter()
        .filter(|(at, old)| fill.entry(*at).is_some_and(|new| new != old));
    Ok(Vec::from_iter(lost.map(|(_, old)| old)).join("\n"))
}

/// The selection that keys would replace. It may be in a field that is out of view, as the
/// one is through which a page's code editor takes its keys.
async fn text_under_keys(observer: &Observer<'_>, focus: &Target) -> Result<String> {
    let view = &focus.view;
    let has_page = || view.root.walk().any(is_page);
    if focus.node().is(States::FOCUSED) || !has_page() {
        return observer.selected_text(focus).await;
    }
    let (skipped, deadline) = (view.skipped.clone(), observer.deadline());
    let all = observer.tree_view(&view.location, skipped, EVERYTHING, &deadline);
    let hidden = Target::focus(&Arc::new(all.await?));
    observer
        .selected_text(hidden.as_ref().unwrap_or(focus))
        .await
}

/// The first text not shown among a sheet's selected cells, which may go on out of view.
async fn unseen_cell(observer: &Observer<'_>, view: &View) -> Result<Option<String>> {
    let is_selected = |cell: &&Node| cell.is(States::SELECTED | States::EDITABLE);
    let has_range = |node: &&Node| {
        node.role == Role::Table && node.children.iter().filter(is_selected).count() > 1
    };
    let Some(sheet) = view.root.walk().find(has_range) else {
        return Ok(None);
    };
    let first = sheet.children.iter().find(is_selected);
    let first = first.and_then(|cell| cell.cell.parse::<CellAddress>().ok());
    let start = first.unwrap_or_default().row / BLOCK_ROWS;
    for (mut block, step) in [(Some(start), 1), (start.checked_sub(1), -1)] {
        while let Some(number) = block {
            let cells = Scope::Cells {
                table: sheet.handle.clone(),
                first: CellAddress {
                    row: number * BLOCK_ROWS,
                    column: 0,
                },
                rows: BLOCK_ROWS,
                columns: BLOCK_COLUMNS,
            };
            let deadline = observer.deadline();
            let cells = observer.read_part(&view.location, &cells, EVERYTHING, &deadline);
            let cells = cells.await?.root.children;
            let texts = cells.iter().filter(is_selected).map(|cell| &cell.value[..]);
            let text = Vec::from_iter(texts).join("\n");
            if let Some(line) = first_unseen(observer, &text, "") {
                return Ok(Some(line));
            }
            block = number.checked_add_signed(step).filter(|_| !text.is_empty());
        }
    }
    Ok(None)
}

fn first_unseen(observer: &Observer<'_>, old: &str, new: &str) -> Option<String> {
    observer.with_shown(|shown| shown.first_unknown(old, new).map(str::to_owned))
}
