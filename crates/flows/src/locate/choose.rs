//! Picks the live element for a recorded target by its subject and its name, where the matcher,
//! which goes by layout, would pick another or none.

use deskhand_heal::{Doubt, Evidence, Finding, Signal, Verdict};
use deskhand_tree::{
    Node, Role,
    selector::Path,
    subject::{Subject, Subjects, lasting_name},
};

use super::{
    Comparison,
    renaming::{is_reworded, is_same_kind},
};

impl Comparison<'_> {
    /// Corrects the matcher's finding for a target whose recorded subject is `sealed`.
    pub(super) fn choose(&self, old: &Node, sealed: &Subject, finding: Finding) -> Finding {
        let digests = &self.was.digests;
        let alike = self.look_alikes(self.live, old, &finding);
        let is_own = |path: &&Path| {
            digests
                .difference(sealed, &self.subjects.of(path))
                .is_none()
        };
        let mut own = Vec::from_iter(alike.iter().filter(is_own));
        prefer(&mut own, |path| self.has_same_name(old, path));
        prefer(&mut own, |path| {
            self.live.at(path).is_some_and(|it| it.role == old.role)
        });
        prefer(&mut own, |path| {
            !digests.is_missing(sealed, &self.subjects.of(path))
        });
        prefer(&mut own, |path| {
            digests.has_details(sealed, &self.subjects.of(path))
        });
        let is_matched = |path: &Path| finding.new.as_ref() == Some(path);
        let is_named_by_record =
            !sealed.record.key.is_empty() || alike.len() > 1 && !sealed.is_empty();
        match own[..] {
            [path] if is_matched(path) && finding.verdict.is_found() && !sealed.is_item => finding,
            [path] if self.is_on_same_page(path, sealed, &finding) => {
                // A record that stood alone and is now one of several has less around it.
                let (mut wanted, live) = (sealed.clone(), self.subjects.of(path));
                if live.is_item && !sealed.record.key.is_empty() {
                    wanted.around.clear();
                }
                let is_complete = !digests.is_missing(&wanted, &live);
                let is_certain = sealed.is_item
                    || is_named_by_record && is_complete && !old.name.is_empty()
                    || self.is_only_rewording(old, path, &finding)
                    || self.is_sitewide(old, sealed, path);
                match is_certain {
                    true => self.found_at(old, path, finding),
                    false => finding,
                }
            }
            // Only look-alikes that were there all along are left to the matcher.
            [first, second, ..]
                if (sealed.is_item || self.are_copies(first, second))
                    && own.len() != self.count_recorded(old, sealed, &finding) =>
            {
                Finding {
                    new: finding
                        .new
                        .clone()
                        .filter(|it| own.contains(&it))
                        .or(Some(first.clone())),
                    verdict: Verdict::Suggested,
                    doubt: Some(Doubt::Rival),
                    ..finding
                }
            }
            _ => finding,
        }
    }

    /// Whether two look-alikes are records that say the same, and not one command in two places.
    fn are_copies(&self, first: &Path, second: &Path) -> bool {
        let [a, b] = [first, second].map(|path| self.subjects.of(path));
        self.live.at(first).is_some_and(|it| it.role.is_checkable())
            || !a.record.key.is_empty() && a.record.key == b.record.key
    }

    /// Lists the elements of a tree that have the target's role and name, or a rewording of it.
    fn look_alikes(&self, tree: &Node, old: &Node, finding: &Finding) -> Vec<Path> {
        let name = lasting_name(old);
        let title = finding
            .new
            .as_ref()
            .map(|path| self.title_at(path))
            .unwrap_or_default();
        let is_row = old.role.is_item() && old.role != Role::Cell;
        let is_alike = |node: &Node| {
            is_same_kind(old.role, node.role)
                && !node.is_put_away()
                && (is_row
                    || lasting_name(node) == name
                    || !old.role.is_item() && is_reworded(old, node, &title))
        };
        let (mut found, mut path) = (Vec::new(), Path::new());
        collect(tree, &is_alike, &mut path, &mut found);
        found
    }

    /// How many elements of the recorded tree looked like the target and had its subject.
    fn count_recorded(&self, old: &Node, sealed: &Subject, finding: &Finding) -> usize {
        let subjects = Subjects::new(&self.old_tree);
        let is_own = |path: &&Path| {
            self.was
                .digests
                .difference(sealed, &subjects.of(path))
                .is_none()
        };
        self.look_alikes(&self.old_tree, old, finding)
            .iter()
            .filter(is_own)
            .count()
    }

    fn has_same_name(&self, old: &Node, path: &[usize]) -> bool {
        (self.live.at(path))
            .is_some_and(|new| old.role.is_item() || lasting_name(new) == lasting_name(old))
    }

    /// Whether an element is in the window, dialog or page that the target was in.
    fn is_on_same_page(&self, path: &[usize], sealed: &Subject, finding: &Finding) -> bool {
        let dialog = |tree: &Node, path: &[usize]| {
            let is_dialog = |node: &&Node| matches!(node.role, Role::Dialog | Role::AlertDialog);
            tree.lineage(path)
                .into_iter()
                .rfind(is_dialog)
                .map(lasting_name)
        };
        let is_in_matched_window = finding
            .new
            .as_ref()
            .is_some_and(|new| new.first() == path.first())
            && finding.evidence.window != Some(Signal::Different);
        let (old, new) = (
            dialog(&self.old_tree, &finding.old),
            dialog(self.live, path),
        );
        let subject = self.subjects.of(path);
        let is_same_title = self.was.digests.is_same_document(sealed, &subject);
        old.is_some() == new.is_some() && is_in_matched_window
            || old == new
                && (is_same_title && !sealed.is_empty()
                    || !subject.site.is_empty() && subject.is_empty())
    }

    /// Whether the matcher took another name for the target's new one, and the element at `path` is new.
    fn is_only_rewording(&self, old: &Node, path: &[usize], finding: &Finding) -> bool {
        let name = self.live.at(path).map(lasting_name);
        let was_there = self
            .old_tree
            .walk()
            .any(|it| it.role == old.role && Some(lasting_name(it)) == name);
        finding.evidence.name == Some(Signal::Similar)
            && finding.new.as_deref() != Some(path)
            && !was_there
    }

    /// Whether it is a link or a search field that every page of its site may have.
    fn is_sitewide(&self, old: &Node, sealed: &Subject, path: &[usize]) -> bool {
        let is_search = old.role == Role::SearchBox
            || old.role == Role::TextBox && lasting_name(old).starts_with("search");
        let subject = self.subjects.of(path);
        (old.role == Role::Link || is_search)
            && sealed.is_empty()
            && subject.is_empty()
            && !subject.site.is_empty()
            && self.has_same_name(old, path)
    }

    fn found_at(&self, old: &Node, path: &Path, finding: Finding) -> Finding {
        let reworded = !self.has_same_name(old, path);
        let is_matched = finding.new.as_ref() == Some(path) && finding.verdict.is_found();
        let evidence = Evidence {
            name: Some(if reworded {
                Signal::Similar
            } else {
                Signal::Same
            }),
            ..match is_matched {
                true => finding.evidence,
                // Its row or card is the same, wherever that now is.
                false => Evidence {
                    parent: Some(Signal::Same),
                    landmark: Some(Signal::Same),
                    ..Evidence::default()
                },
            }
        };
        Finding {
            new: Some(path.clone()),
            verdict: Verdict::Healed,
            doubt: None,
            reworded,
            evidence,
            ..finding
        }
    }

    /// The title of the page that a live element is on, and its first heading.
    pub(super) fn title_at(&self, path: &[usize]) -> String {
        let subject = self.subjects.of(path);
        let heading = subject.around.first().map_or("", |text| &text.shown);
        format!("{} {heading}", subject.document)
    }
}

fn prefer(paths: &mut Vec<&Path>, is_better: impl Fn(&Path) -> bool) {
    if paths.len() > 1 && paths.iter().any(|path| is_better(path)) {
        paths.retain(|path| is_better(path));
    }
}

fn collect(
    node: &Node,
    is_wanted: &impl Fn(&Node) -> bool,
    path: &mut Path,
    found: &mut Vec<Path>,
) {
    if is_wanted(node) {
        found.push(path.clone());
    }
    for (index, child) in node.children.iter().enumerate() {
        path.push(index);
        collect(child, is_wanted, path, found);
        path.pop();
    }
}
