//! Works out what a step's targets act on, for its recording.

use deskhand_tree::{
    Role,
    diff::focus,
    risk::cannot_be_undone,
    subject::{Subject, Subjects, subject},
};

use super::Recorder;
use crate::{
    model::{step::Step, target::Target, view::View},
    observe::Observer,
    peer::ClientKey,
};

impl Recorder {
    /// Returns the subject of each target, or none if this client's steps are not kept.
    pub async fn subjects(
        &self,
        observer: &Observer<'_>,
        step: &Step,
        view: &View,
        targets: &[Target],
    ) -> Vec<Subject> {
        let is_asked = self.is_asked_by(observer.client);
        if !is_asked && *observer.client == ClientKey::Person {
            return Vec::new();
        }
        if let Step::Menu { path } = step {
            return Vec::from_iter(path.last().and_then(|name| of_menu_item(view, name)));
        }
        let mut subjects = Vec::new();
        for target in targets {
            // Reading what is scrolled away takes time, which few of an agent's steps are worth.
            let target = match is_asked || cannot_be_undone(&target.view.root, &target.path) {
                true => observer.with_scrolled_away(target).await,
                false => target.clone(),
            };
            subjects.push(subject(&target.view.root, &target.path));
        }
        subjects
    }
}

/// A menu's command goes to the selected items, unless the keyboard is somewhere else.
pub(super) fn of_menu_item(view: &View, name: &str) -> Option<Subject> {
    let window = view.front()?;
    let path = view.root.path_to(&|node| std::ptr::eq(node, window))?;
    let mut subject = Subjects::new(&view.root).of_command(name, &path);
    let is_list = |role: Role| {
        role.is_item() || matches!(role, Role::Table | Role::Tree | Role::List | Role::ListBox)
    };
    if focus(window).is_some_and(|node| !is_list(node.role) && node.role.is_control()) {
        subject.selection.clear();
    }
    Some(subject)
}
