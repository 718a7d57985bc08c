//! Waits for what a step of a batch expects, by the rules that flows go by.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Code, Error, Result,
    operation::BatchStep,
    recording::{Age, messages},
};
use deskhand_expect::{Echoes, Expected, lingers, showing};
use deskhand_tree::{Node, Role, Selector, States, outline::describe, selector::Name};
use parking_lot::Mutex;

use crate::{
    model::view::View,
    observe::{LocationQuery, Observer, Wait},
};

const EXPECT_TIME: Duration = Duration::from_secs(5);

/// Waits until each of the step's `expect` has shown and none of its `expect_gone` shows. `views` are
/// those before and after the step, if it was an action.
pub async fn await_expected(
    observer: &Observer<'_>,
    step: &BatchStep,
    views: Option<&(Arc<View>, Arc<View>)>,
) -> Result<()> {
    let mut operation = step.operation.clone();
    let entered = Vec::from_iter(operation.text_mut().map(|text| text.as_str()));
    let nothing = Node::default();
    let facts = Facts {
        before: views.map_or(&nothing, |(before, _)| &before.root),
        echoes: Echoes {
            entered: &entered,
            app: observer.default_app.map_or("", |app| &app.name),
            ..Echoes::default()
        },
    };
    let mut pending =
        (step.expect.iter().map(|text| Ok(text.parse()?))).collect::<Result<Vec<Selector>>>()?;
    // A message may be gone again by the next look.
    if let Some((_, after)) = views {
        pending.retain(|selector| !facts.has_shown(selector, &after.root));
    }
    if pending.is_empty() && step.expect_gone.is_empty() {
        return Ok(());
    }
    let (pending, wait) = (Mutex::new(pending), Wait::polling(observer, EXPECT_TIME));
    let first_unmet = || async {
        let view = match observer.locate(LocationQuery::default()).await {
            Ok(location) => {
                wait.follow(&location).await;
                observer.view(&location).await.map(Some)
            }
            Err(error) => Err(error),
        };
        let view = match view {
            // An app that has quit shows nothing.
            Err(error) if error.code == Code::NoApp => None,
            Err(error) if error.code == Code::Unresponsive => return Ok(Some(error.message)),
            other => other?,
        };
        let tree = view.as_ref().map_or(&nothing, |view| &view.root);
        let waiting = pending.lock().clone();
        for selector in waiting {
            if facts.has_shown(&selector, tree)
                || is_met_out_of_view(observer, &view, &selector).await
            {
                pending.lock().retain(|other| *other != selector);
            }
        }
        let missing = pending
            .lock()
            .first()
            .map(|selector| facts.lack_of(selector, tree));
        let mut gone = step.expect_gone.iter();
        let staying = gone.find(|selector| lingers(selector, tree, facts.echoes));
        Ok(missing.or(staying.map(|selector| format!("{selector} is still there"))))
    };
    match wait.until(first_unmet, Option::is_none).await? {
        None => Ok(()),
        Some(unmet) => Err(Error::new(
            Code::Timeout,
            format!("after {} s {unmet}", EXPECT_TIME.as_secs()),
        )),
    }
}

/// A cell is where its address says, showing or not.
async fn is_met_out_of_view(
    observer: &Observer<'_>,
    view: &Option<Arc<View>>,
    selector: &Selector,
) -> bool {
    match view {
        Some(view) if selector.cell().is_some() => observer.resolve(view, selector).await.is_ok(),
        _ => false,
    }
}

struct Facts<'a> {
    before: &'a Node,
    echoes: Echoes<'a>,
}

impl Facts<'_> {
    /// A control, a row or a document's text need only be there. A message or a dialog must be new.
    fn has_shown(&self, selector: &Selector, tree: &Node) -> bool {
        let expected = Expected::Selector(selector.clone());
        let is_new = |window: &Node| {
            let old = (self.before.walk()).find(|it| it.reference == window.reference);
            window.role == Role::Window || old.is_none_or(|old| !expected.titles(old, self.echoes))
        };
        let is_whole_name = matches!(
            selector.steps.last().and_then(|it| it.name.as_ref()),
            Some(Name::Is(_))
        );
        let is_thing = |node: &Node| match node.role {
            Role::Paragraph => node.is(States::EDITABLE),
            Role::Text | Role::Status | Role::Alert => false,
            role => is_whole_name && !role.is_window(),
        };
        let said = messages(self.before, tree);
        let new_messages = said.iter().filter(|message| message.age != Age::Old);
        expected.is_state_in(tree, !self.echoes.entered.is_empty())
            || showing(selector, tree).any(is_thing)
            || expected
                .windows_in(tree, self.echoes)
                .into_iter()
                .any(is_new)
            || !(expected.messages_in(tree, new_messages, self.echoes)).is_empty()
    }

    fn lack_of(&self, selector: &Selector, tree: &Node) -> String {
        let was_there = |now: &Node| {
            showing(selector, self.before)
                .any(|old| (old.reference, old.caption()) == (now.reference, now.caption()))
        };
        match showing(selector, tree).next() {
            Some(now) if was_there(now) => format!(
                "{selector} has not come again; it was there before the step. To check only that it is there, use wait"
            ),
            Some(now) => format!(
                "{selector} is only a part of {}, whose other words could change its meaning. To check only that it is there, use wait",
                describe(now)
            ),
            None => format!("{selector} has not appeared"),
        }
    }
}
