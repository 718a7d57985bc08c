//! The seam's `Accessibility`: what each scope reads.

use std::ops::Range;

use async_trait::async_trait;
use deskhand_tree::{Handle, MAX_DEPTH, Node, Point, Role, States};

use super::{
    Mac, MacBackend, actions,
    context::Context,
    describe,
    element::{Element, Fault},
    locked,
    permission::no_tree,
    roles, text,
    value::Value,
    walk::Walk,
    windows::key_window,
};
use crate::{
    Accessibility, Action, AppKey, Budget, ByProcess, Deadline, Document, Error, Events, FieldText,
    Finding, Result, Run, Scope, TextPage, TextSelection, Tree, WindowId,
};

#[async_trait]
impl Accessibility for MacBackend {
    async fn read(&self, scope: &Scope, budget: Budget, deadline: &Deadline) -> Result<Tree> {
        let scope = scope.clone();
        let read = move |mac: &Mac, deadline: &Deadline| match &scope {
            Scope::App { app, skip } => mac.in_app(app.pid(), || {
                mac.read_app(app.pid(), skip, budget, deadline)
            }),
            Scope::Menus { app, .. } => {
                mac.in_app(app.pid(), || mac.read_menus(app.pid(), budget, deadline))
            }
            Scope::Element(handle) => mac.on_element(handle, |pid, element| {
                if *element == Element::application(pid) {
                    return mac.read_app(pid, &[], budget, deadline);
                }
                let context = Context::of(element, deadline)?;
                Walk::new(mac, pid, budget, deadline).element(element, context)
            }),
            Scope::Cells {
                table,
                first,
                rows,
                columns,
            } => mac.on_element(table, |pid, table| {
                mac.read_cells((pid, table), *first, (*rows, *columns), budget, deadline)
            }),
        };
        self.reading(deadline, read).await
    }

    async fn text(
        &self,
        element: &Handle,
        offset: usize,
        limit: usize,
        deadline: &Deadline,
    ) -> Result<TextPage> {
        let handle = element.clone();
        self.reading(deadline, move |mac, _| {
            let names = ["AXRole", "AXSubrole", "AXValue"];
            let found = mac.on_element(&handle, |_, element| element.get_all(&names))?;
            match &found["AXValue"] {
                Value::Text(text) if !describe::is_secure(&found) => Ok(TextPage {
                    text: text.chars().skip(offset).take(limit).collect(),
                    total: text.chars().count(),
                }),
                _ => Err(Error::unsupported(
                    "the element has no text that can be read",
                )),
            }
        })
        .await
    }

    async fn field_text(&self, element: &Handle, deadline: &Deadline) -> Result<FieldText> {
        let TextPage { text, .. } = self.text(element, 0, usize::MAX, deadline).await?;
        Ok(FieldText {
            text,
            ..FieldText::default()
        })
    }

    async fn selected_text(&self, element: &Handle, deadline: &Deadline) -> Result<String> {
        let handle = element.clone();
        self.reading(deadline, move |mac, _| {
            let names = ["AXRole", "AXSelectedText"];
            let found = mac.on_element(&handle, |_, element| element.get_all(&names))?;
            Ok(found["AXSelectedText"].text().to_owned())
        })
        .await
    }

    async fn text_selection(&self, element: &Handle, deadline: &Deadline) -> Result<TextSelection> {
        let handle = element.clone();
        self.reading(deadline, move |mac, deadline| {
            mac.on_element(&handle, |_, element| text::selection(element, deadline))
        })
        .await
    }

    async fn formats(
        &self,
        element: &Handle,
        range: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Vec<Run>> {
        let handle = element.clone();
        self.reading(deadline, move |mac, deadline| {
            mac.on_element(&handle, |_, element| {
                text::formats(element, &range, deadline)
            })
        })
        .await
    }

    async fn perform(&self, element: &Handle, action: &Action, deadline: &Deadline) -> Result<()> {
        let (handle, action) = (element.clone(), action.clone());
        self.blocking(deadline, move |mac, deadline| {
            mac.on_element(&handle, |pid, element| {
                actions::Actor { mac, pid, deadline }.perform(element, &action)
            })
        })
        .await
    }

    async fn hit_test(
        &self,
        app: AppKey,
        point: Point,
        deadline: &Deadline,
    ) -> Result<Option<Handle>> {
        let pid = app.pid();
        self.reading(deadline, move |mac, deadline| {
            let found = mac.in_app(pid, || hit_test(pid, point, deadline))?;
            Ok(found.map(|element| mac.handles.lock().handle_for(pid, &element)))
        })
        .await
    }

    async fn focused(&self, app: AppKey, deadline: &Deadline) -> Result<Option<Handle>> {
        let pid = app.pid();
        self.reading(deadline, move |mac, _| {
            let names = ["AXRole", "AXFocusedUIElement"];
            let found = mac.in_app(pid, || Element::application(pid).get_all(&names))?;
            let element = found["AXFocusedUIElement"].element();
            Ok(element.map(|element| mac.handles.lock().handle_for(pid, element)))
        })
        .await
    }

    async fn events(&self, app: AppKey, deadline: &Deadline) -> Result<Events> {
        let pid = app.pid();
        self.reading(deadline, move |mac, deadline| {
            mac.in_app(pid, || mac.observe(pid, deadline))
        })
        .await
    }

    async fn document(&self, app: AppKey, _title: &str, deadline: &Deadline) -> Option<Document> {
        let pid = app.pid();
        let found = self.reading(deadline, move |mac, _| {
            let address = mac.in_app(pid, || {
                let window = Element::application(pid).get("AXMainWindow")?;
                window.element().map(|it| it.get("AXDocument")).transpose()
            })?;
            Ok(address.and_then(|address| Document::at_url(address.text())))
        });
        found.await.ok()?
    }

    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding> {
        let found = self.reading(deadline, |mac, _| Ok(mac.diagnose_accessibility()));
        vec![found.await.unwrap_or_else(|error| {
            Finding::failed("accessibility", error.message, "Run doctor again")
        })]
    }
}

impl Mac {
    pub(super) fn in_app<T>(
        &self,
        pid: u32,
        work: impl FnOnce() -> std::result::Result<T, Fault>,
    ) -> Result<T> {
        self.require_screen()?;
        work().map_err(|fault| self.explain(pid, fault))
    }

    fn on_element<T>(
        &self,
        handle: &Handle,
        work: impl FnOnce(u32, &Element) -> std::result::Result<T, Fault>,
    ) -> Result<T> {
        let (pid, element) = self.handles.lock().find(handle)?;
        self.in_app(pid, || work(pid, &element))
    }

    fn read_app(
        &self,
        pid: u32,
        skip: &[WindowId],
        budget: Budget,
        deadline: &Deadline,
    ) -> std::result::Result<Tree, Fault> {
        let app = Element::application(pid);
        let names = [
            "AXRole",
            "AXTitle",
            "AXChildren",
            "AXWindows",
            "AXFrontmost",
            "AXFocusedWindow",
            "AXMainWindow",
        ];
        let mut found = self.send_with_retry(pid, deadline, || app.get_all(&names))?;
        if found.role().is_empty() {
            return Err(no_tree().into());
        }
        let is_own_window = |window: &Element| *window == app;
        if found["AXWindows"].elements().iter().any(is_own_window) {
            return Err(locked().into());
        }
        if self.enable_web_tree(pid, !found["AXWindows"].elements().is_empty(), deadline)? {
            found = app.get_all(&names)?;
        }
        let windows = found["AXWindows"].elements();
        let ids: Vec<_> = (windows.iter())
            .filter_map(|window| Some((window, self.window_id(pid, window)?)))
            .collect();
        let skipped = |child: &&Element| ids.iter().any(|(w, id)| w == child && skip.contains(id));
        let children = windows.iter().chain(found["AXChildren"].elements());
        let children = children.filter(|child| !skipped(child)).cloned().collect();
        let mut root = Node::new(Role::Application, found["AXTitle"].text());
        found.role().clone_into(&mut root.class);
        let mut tree = Walk::new(self, pid, budget, deadline).below(root, &app, children)?;

        let mut handles = self.handles.lock();
        let key = key_window(&found).filter(|_| found["AXFrontmost"].is_true());
        let key = key.map(|window| handles.handle_for(pid, window));
        let ids = ids.iter().map(|(w, id)| (handles.handle_for(pid, w), *id));
        let was_read = |handle: &Handle| tree.root.children.iter().any(|c| c.handle == *handle);
        tree.windows = ids.filter(|(handle, _)| was_read(handle)).collect();
        for child in &mut tree.root.children {
            let active = key.as_ref() == Some(&child.handle);
            child.states.set(States::ACTIVE, active);
        }
        if tree.omitted.is_empty() && shows_only_frames(&tree.root) {
            return Err(no_tree().into());
        }
        Ok(tree)
    }

    fn read_menus(
        &self,
        pid: u32,
        budget: Budget,
        deadline: &Deadline,
    ) -> std::result::Result<Tree, Fault> {
        let app = Element::application(pid);
        let names = ["AXMenuBar", "AXExtrasMenuBar"];
        let found = self.send_with_retry(pid, deadline, || app.get_all(&names))?;
        let bar = names.iter().find_map(|name| found[name].element());
        let bar = bar.ok_or_else(|| Error::unsupported("the app has no menu bar"))?;
        let budget = Budget {
            hidden: true,
            ..budget
        };
        Walk::new(self, pid, budget, deadline).element(bar, Context::default())
    }
}

/// Finds the innermost element at a point. Catalyst's own hit test stops at the list around a row,
/// so the search continues by bounds.
fn hit_test(
    pid: u32,
    point: Point,
    deadline: &Deadline,
) -> std::result::Result<Option<Element>, Fault> {
    let Some(mut hit) = Element::application(pid).element_at(point)? else {
        return Ok(None);
    };
    for _ in 0..MAX_DEPTH {
        let role = hit.get("AXRole")?;
        if !matches!(role.text(), "AXGroup" | "AXWindow") {
            break;
        }
        let mut smallest: Option<(i64, Element)> = None;
        for child in hit.page("AXChildren", 0, 100)? {
            deadline.check()?;
            let Ok(found) = child.get_all(&["AXPosition", "AXSize"]) else {
                continue;
            };
            if let Some(bounds) = found.bounds().filter(|bounds| bounds.contains(point)) {
                let area = i64::from(bounds.width) * i64::from(bounds.height);
                if child != hit && smallest.as_ref().is_none_or(|(least, _)| area <= *least) {
                    smallest = Some((area, child));
                }
            }
        }
        let Some((_, inner)) = smallest else { break };
        hit = inner;
    }
    Ok(Some(hit))
}

/// Whether the tree has nothing but window frames. AppKit gives every window a title bar, even if
/// the app draws everything else itself.
fn shows_only_frames(app: &Node) -> bool {
    let is_frame = |window: &Node, node: &Node| match node.role {
        Role::Generic => node.name.is_empty() && node.value.is_empty() && node.more == 0,
        Role::Text => window.name.starts_with(&node.name),
        Role::Button => roles::is_title_bar_name(&node.name),
        _ => false,
    };
    let is_bare = |window: &Node| window.walk().skip(1).all(|node| is_frame(window, node));
    let has_open_menu = app.walk().any(|node| node.role == Role::Menu);
    let mut parts = app.children.iter().filter(|c| c.role != Role::MenuBar);
    !has_open_menu
        && parts.clone().next().is_some()
        && parts.all(|part| part.role.is_window() && is_bare(part))
}
