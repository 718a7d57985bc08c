//! Turns all that the user did in a file dialog into one `choose_file`.

use std::{env, path::PathBuf};

use deskhand_desktop::{Operation, operation::ChooseFile};
use deskhand_tree::{Node, States};

use super::steps::Step;
use crate::model::{
    dialog_folder::{folders_shown, for_flow},
    file_dialog::{FileDialog, Purpose, is_one_of},
};

/// Holds back the steps that are made while a file dialog is up.
#[derive(Default)]
pub struct FileDialogs(Vec<(Step, FileDialog)>);

impl FileDialogs {
    pub fn condense(&mut self, steps: Vec<Step>, is_over: bool) -> Vec<Step> {
        let mut done = Vec::new();
        for step in steps {
            let dialog = FileDialog::find(&step.shown.before);
            let held = self.0.first().map(|(_, it)| it.handle());
            if held != dialog.as_ref().map(FileDialog::handle) {
                done.extend(self.end());
            }
            match dialog {
                Some(dialog) => self.0.push((step, dialog)),
                None => done.push(step),
            }
        }
        if is_over {
            done.extend(self.end());
        }
        done
    }

    /// The steps stay as they are if the path is in doubt, or if they set more than the path.
    fn end(&mut self) -> Vec<Step> {
        let held = std::mem::take(&mut self.0);
        let path = chosen(&held);
        let mut steps = Vec::from_iter(held.into_iter().map(|(step, _)| step));
        let Some((path, mut last)) = path.and_then(|path| Some((path, steps.pop()?))) else {
            return steps;
        };
        if let Some(first) = steps.into_iter().next() {
            last.shown.before = first.shown.before;
        }
        last.shown.operation = ChooseFile::new(for_flow(&path)).into();
        last.shown.targets.clear();
        vec![last]
    }
}

/// The path that these steps have answered their dialog with.
fn chosen(held: &[(Step, FileDialog)]) -> Option<PathBuf> {
    let ((last, dialog), earlier) = held.split_last()?;
    let is_field = |(step, dialog): &(Step, FileDialog)| {
        let target = step.target().map(|it| &it.handle);
        dialog
            .field()
            .is_some_and(|it| Some(&it.node().handle) == target)
    };
    let sets_option = |it: &(Step, FileDialog)| {
        matches!(it.0.shown.operation, Operation::Set(_)) && !is_field(it)
    };
    let cancels = match &last.shown.operation {
        Operation::Key(key) => key.chords.last().is_none_or(|it| it != "Return"),
        Operation::Click(_) => last.target().is_none_or(|it| is_one_of(it, "cancel|no")),
        _ => true,
    };
    let stays = (last.shown.after.as_ref()).is_some_and(|after| dialog.again(after).is_some());
    if cancels || stays || held.iter().any(sets_option) {
        return None;
    }
    let is_selected = |it: &&Node| it.role.is_item() && it.is(States::SELECTED);
    let selected = Vec::from_iter(dialog.target.node().walk().filter(is_selected));
    // The look before the last step may be older than the last keys.
    let mut newest_first = earlier.iter().rev();
    let changed =
        newest_first.find(|it| is_field(it) || it.0.target().is_some_and(|it| it.role.is_item()));
    let typed = changed.and_then(|(step, _)| step.shown.operation.clone().text_mut().cloned());
    let shown = dialog.field().map(|it| it.node().value.clone());
    let written = typed.or(shown).filter(|it| !it.is_empty());
    let opened = last.target().filter(|it| it.role.is_item());
    let names = match (opened, written) {
        (Some(item), _) => names_in(&[item]),
        (None, Some(written)) => vec![written],
        (None, None) => names_in(&selected),
    };
    let home = env::home_dir()?;
    let folders = folders_shown(dialog.target.node(), &home);
    let folder = folders.into_iter().find(|it| it.is_dir());
    let path = |name: &String| match name.strip_prefix("~/") {
        Some(rest) => Some(home.join(rest)),
        None if name.starts_with('/') => Some(PathBuf::from(name)),
        None => Some(folder.as_ref()?.join(name)),
    };
    let fits = |path: &PathBuf| match dialog.purpose {
        Purpose::Open => path.is_file(),
        Purpose::Folder => path.is_dir(),
        Purpose::Save => !path.is_dir() && path.parent().is_some_and(|it| it.is_dir()),
    };
    let mut paths = Vec::from_iter(names.iter().filter_map(path).filter(fits));
    paths.dedup();
    paths.pop().filter(|_| paths.is_empty())
}

/// The texts of some rows, of which one is a file's name.
fn names_in(items: &[&Node]) -> Vec<String> {
    let texts = items.iter().flat_map(|it| it.walk()).map(Node::caption);
    texts
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}
