//! Reading and operating the scripted apps' trees.

use std::{ops::Range, time::Duration};

use async_trait::async_trait;
use deskhand_platform::{
    Accessibility, Action, AppKey, Budget, Deadline, Error, ErrorKind, EventKind, Events,
    FieldText, Finding, HANG_TIME, Result, Run, Scope, TextPage, TextSelection, Tree,
};
use deskhand_tree::{Handle, Node, Point, Role, States};

use super::{AppState, FakeDesktop, gone, windows::window_id};

impl FakeDesktop {
    /// Has an app answer a call, as soon as it is not hung. `describe` gives the call's line in the log.
    async fn ask<T>(
        &self,
        key: AppKey,
        deadline: &Deadline,
        describe: impl FnOnce(&AppState) -> String,
        answer: impl FnOnce(&mut AppState, bool) -> Result<T>,
    ) -> Result<T> {
        deadline.check()?;
        let is_hung = {
            let mut world = self.0.lock();
            let line = describe(world.app(key)?);
            world.call(line)?;
            world.app(key)?.is_hung
        };
        if is_hung {
            deadline.run(tokio::time::sleep(HANG_TIME)).await?;
        }
        let mut world = self.0.lock();
        let is_front = world.front().is_some_and(|app| app.key == key);
        match world.app(key)? {
            app if app.is_hung => Err(Error::new(
                ErrorKind::Unresponsive,
                "the app does not answer",
            )),
            app if app.lacks_tree => Err(Error::new(ErrorKind::NoTree, "the app has no tree")),
            app => answer(app, is_front),
        }
    }

    async fn whole_text(&self, element: &Handle, deadline: &Deadline) -> Result<String> {
        let describe = |app: &AppState| format!("text of {}", named(app, element));
        self.ask(owner(element), deadline, describe, |app, _| {
            let node = app.node(element).ok_or_else(gone)?;
            match node.role.is_text_field() && !node.is(States::PASSWORD) {
                true => Ok(node.value.clone()),
                false => Err(Error::unsupported("it has no text to give")),
            }
        })
        .await
    }
}

#[async_trait]
impl Accessibility for FakeDesktop {
    async fn read(&self, scope: &Scope, budget: Budget, deadline: &Deadline) -> Result<Tree> {
        let key = match scope {
            Scope::App { app, .. } | Scope::Menus { app, .. } => *app,
            Scope::Element(handle) | Scope::Cells { table: handle, .. } => owner(handle),
        };
        let describe = |app: &AppState| match scope {
            Scope::App { .. } => format!("read {}", app.name),
            Scope::Menus { .. } => format!("read the menus of {}", app.name),
            Scope::Element(handle) | Scope::Cells { table: handle, .. } => {
                format!("read {}", named(app, handle))
            }
        };
        self.ask(key, deadline, describe, |app, is_front| {
            let mut tree = Tree::default();
            match scope {
                Scope::App { skip, .. } => {
                    tree.root = report(&app.root, budget);
                    let windows = &mut tree.root.children;
                    if let Some(newest) = windows.last_mut() {
                        newest.states.set(States::ACTIVE, is_front);
                    }
                    windows.retain(|window| !skip.contains(&window_id(window)));
                    tree.windows =
                        (windows.iter().map(|it| (it.handle.clone(), window_id(it)))).collect();
                }
                Scope::Element(handle) => {
                    tree.root = report(app.node(handle).ok_or_else(gone)?, budget)
                }
                Scope::Menus { .. } => {
                    let bar = app.root.walk().find(|node| node.role == Role::MenuBar);
                    let bar = bar.ok_or_else(|| Error::unsupported("it has no menu bar"))?;
                    tree.root = report(
                        bar,
                        Budget {
                            hidden: true,
                            ..budget
                        },
                    );
                }
                Scope::Cells { .. } => {
                    return Err(Error::unsupported("its cells have no addresses"));
                }
            }
            Ok(tree)
        })
        .await
    }

    async fn text(
        &self,
        element: &Handle,
        offset: usize,
        limit: usize,
        deadline: &Deadline,
    ) -> Result<TextPage> {
        let text = self.whole_text(element, deadline).await?;
        Ok(TextPage {
            text: text.chars().skip(offset).take(limit).collect(),
            total: text.chars().count(),
        })
    }

    async fn field_text(&self, element: &Handle, deadline: &Deadline) -> Result<FieldText> {
        Ok(FieldText {
            text: self.whole_text(element, deadline).await?,
            boundaries: Some(Vec::new()),
            ..FieldText::default()
        })
    }

    async fn selected_text(&self, element: &Handle, deadline: &Deadline) -> Result<String> {
        self.whole_text(element, deadline).await?;
        let selection = self.text_selection(element, deadline).await;
        Ok(selection.unwrap_or_default().text)
    }

    async fn text_selection(&self, element: &Handle, deadline: &Deadline) -> Result<TextSelection> {
        let selection = self.0.lock().app(owner(element))?.selection.clone();
        let Some((_, range)) = selection.filter(|(field, _)| field == element) else {
            return Err(Error::unsupported("it has no caret"));
        };
        let text = self.whole_text(element, deadline).await?;
        let runs = self.formats(element, range.clone(), deadline).await?;
        Ok(TextSelection {
            formats: runs.into_iter().map(|run| run.format).collect(),
            ..TextSelection::within(&text, &range)
        })
    }

    async fn formats(
        &self,
        element: &Handle,
        range: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Vec<Run>> {
        self.whole_text(element, deadline).await?;
        let mut runs = self.0.lock().app(owner(element))?.formats.clone();
        runs.retain(|run| run.range.start < range.end && range.start < run.range.end);
        Ok(runs)
    }

    async fn perform(&self, element: &Handle, action: &Action, deadline: &Deadline) -> Result<()> {
        let describe = |app: &AppState| format!("perform {action:?} on {}", named(app, element));
        let done = self.ask(owner(element), deadline, describe, |app, _| {
            perform(app, element, action)
        });
        done.await.map_err(|error| match error.kind {
            // The call waits in the hung app's queue.
            ErrorKind::Unresponsive => error.after_sending(),
            _ => error,
        })
    }

    async fn hit_test(
        &self,
        app: AppKey,
        point: Point,
        deadline: &Deadline,
    ) -> Result<Option<Handle>> {
        let hit = |app: &mut AppState, _| Ok(app.node_at(point).map(|node| node.handle.clone()));
        self.ask(app, deadline, |_| format!("hit test at {point}"), hit)
            .await
    }

    async fn focused(&self, app: AppKey, _: &Deadline) -> Result<Option<Handle>> {
        Ok(self
            .0
            .lock()
            .app(app)?
            .focused()
            .map(|node| node.handle.clone()))
    }

    async fn events(&self, app: AppKey, _: &Deadline) -> Result<Events> {
        Ok(self.0.lock().app(app)?.events.subscribe())
    }

    fn dialog_delay(&self, app: AppKey) -> Duration {
        (self.0.lock().app(app)).map_or(Duration::ZERO, |app| app.dialog_delay)
    }

    async fn diagnose(&self, _: &Deadline) -> Vec<Finding> {
        vec![Finding::passed("accessibility", "in memory")]
    }
}

fn perform(app: &mut AppState, element: &Handle, action: &Action) -> Result<()> {
    let is_field = app.node(element).ok_or_else(gone)?.role.is_text_field();
    if app.lacks_actions {
        return Err(Error::unsupported("it has no such action"));
    }
    let mut edit = |edit: &dyn Fn(&str) -> String| {
        app.change(element, EventKind::Text, |node| {
            node.value = edit(&node.value)
        });
    };
    match action {
        Action::SetText(text) | Action::SetTextSilently(text) if is_field => {
            edit(&|_| text.clone())
        }
        Action::InsertText(text) if is_field => edit(&|old| format!("{old}{text}")),
        Action::ReplaceText(range, text) if is_field => edit(&|old| {
            let start = old.chars().take(range.start);
            start
                .chain(text.chars())
                .chain(old.chars().skip(range.end))
                .collect()
        }),
        Action::SetNumber(number) | Action::SetNumberSilently(number) => {
            edit(&|_| number.to_string())
        }
        Action::SelectText(range) if is_field => {
            app.selection = Some((element.clone(), range.clone()));
            app.change(element, EventKind::Selection, |_| {});
        }
        Action::Press | Action::PressUnfocused if !is_field => app.press(element),
        Action::Focus => app.focus(element),
        Action::ScrollIntoView => app.change(element, EventKind::State, |node| {
            node.states -= States::HIDDEN
        }),
        _ => return Err(Error::unsupported("it has no such action")),
    }
    Ok(())
}

/// A node as a backend reports it: within the budget, and with no password.
fn report(node: &Node, budget: Budget) -> Node {
    let mut copy = node.without_children();
    copy.set_value(&node.value);
    if let Some(max_depth) = budget.max_depth.checked_sub(1) {
        let wanted = node
            .children
            .iter()
            .filter(|child| budget.hidden || !child.is(States::HIDDEN));
        copy.children = wanted
            .map(|child| {
                report(
                    child,
                    Budget {
                        max_depth,
                        ..budget
                    },
                )
            })
            .collect();
    }
    copy
}

/// A handle is its app's key, a colon and a number.
fn owner(element: &Handle) -> AppKey {
    let key = element.as_str().split(':').next();
    AppKey(key.and_then(|key| key.parse().ok()).unwrap_or_default())
}

fn named(app: &AppState, element: &Handle) -> String {
    format!("{:?}", app.node(element).map_or("", |node| &node.name))
}
