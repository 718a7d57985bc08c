//! The half of the backend that changes nothing. The other half is behind `act::Permit`.

use std::{ops::Range, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_os::Finding;
use deskhand_platform::{
    Backend, Budget, Bystanders, CellDetails, CellLayout, Deadline, Document, ErrorKind, FieldText,
    Phrase, Resource, RgbImage, Run, Scope, Screenshot, TextPage, TextSelection, Tree, UserEvent,
    UserInputs, WindowHit,
};
use deskhand_tree::{App, AppKey, CellAddress, CellRange, Handle, InstalledApp, Point, WindowId};
use tokio::sync::broadcast;

use crate::error::{from_backend, if_supported};

/// Reads from the backend. Its trees and texts are not masked yet.
#[derive(Clone)]
pub struct Reader(Backend);

impl Reader {
    pub fn new(backend: Backend) -> Self {
        Self(backend)
    }

    pub(super) async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        self.0.windows.apps(deadline).await.map_err(from_backend)
    }

    pub async fn installed(&self, deadline: &Deadline) -> Result<Vec<InstalledApp>> {
        self.0
            .windows
            .installed(deadline)
            .await
            .map_err(from_backend)
    }

    pub async fn default_app(
        &self,
        resource: &Resource,
        deadline: &Deadline,
    ) -> Result<Option<InstalledApp>> {
        let found = self.0.windows.default_app(resource, deadline).await;
        found.map_err(from_backend)
    }

    pub fn is_running(&self, app: AppKey) -> bool {
        self.0.windows.is_running(app)
    }

    pub fn app_of_process(&self, pid: u32) -> AppKey {
        self.0.windows.app_of_process(pid)
    }

    pub(super) fn knows_order(&self) -> bool {
        self.0.windows.knows_order()
    }

    pub async fn window_at(&self, point: Point, deadline: &Deadline) -> Result<Option<WindowHit>> {
        self.0
            .windows
            .window_at(point, deadline)
            .await
            .map_err(from_backend)
    }

    /// Returns when the display has ended.
    pub async fn closed(&self) {
        self.0.windows.closed().await;
    }

    pub async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding> {
        let (display, trees) = tokio::join!(
            self.0.windows.diagnose(deadline),
            self.0.accessibility.diagnose(deadline)
        );
        [display, trees].concat()
    }

    pub(super) async fn read(
        &self,
        scope: &Scope,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        self.0
            .accessibility
            .read(scope, budget, deadline)
            .await
            .map_err(from_backend)
    }

    pub(super) async fn text(
        &self,
        element: &Handle,
        offset: usize,
        limit: usize,
        deadline: &Deadline,
    ) -> Result<Option<TextPage>> {
        if_supported(
            self.0
                .accessibility
                .text(element, offset, limit, deadline)
                .await,
        )
    }

    pub async fn field_text(
        &self,
        element: &Handle,
        deadline: &Deadline,
    ) -> Result<Option<FieldText>> {
        if_supported(self.0.accessibility.field_text(element, deadline).await)
    }

    pub(super) async fn selected_text(
        &self,
        element: &Handle,
        deadline: &Deadline,
    ) -> Result<Option<String>> {
        if_supported(self.0.accessibility.selected_text(element, deadline).await)
    }

    pub(super) async fn cell_details(
        &self,
        table: &Handle,
        cells: &[CellAddress],
        styled: bool,
        deadline: &Deadline,
    ) -> Result<Option<Vec<CellDetails>>> {
        let details = (self.0.accessibility).cell_details(table, cells, styled, deadline);
        if_supported(details.await)
    }

    pub(super) async fn cell_layout(
        &self,
        table: &Handle,
        range: CellRange,
        with_merged: bool,
        deadline: &Deadline,
    ) -> Result<Option<CellLayout>> {
        let layout = (self.0.accessibility).cell_layout(table, range, with_merged, deadline);
        if_supported(layout.await)
    }

    pub(super) async fn input_line(
        &self,
        bar: &Handle,
        deadline: &Deadline,
    ) -> Result<Option<String>> {
        if_supported(self.0.accessibility.input_line(bar, deadline).await)
    }

    /// `None` also where the app cannot tell.
    pub(super) async fn tool_tip(&self, app: AppKey, deadline: &Deadline) -> Option<String> {
        self.0.accessibility.tool_tip(app, deadline).await.ok()?
    }

    /// `None` also where the app cannot tell.
    pub(super) async fn text_selection(
        &self,
        element: &Handle,
        deadline: &Deadline,
    ) -> Option<TextSelection> {
        self.0
            .accessibility
            .text_selection(element, deadline)
            .await
            .ok()
    }

    pub(super) async fn formats(
        &self,
        element: &Handle,
        range: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Option<Vec<Run>>> {
        if_supported(self.0.accessibility.formats(element, range, deadline).await)
    }

    /// `None` also where the app cannot tell.
    pub(super) async fn hit_test(
        &self,
        app: AppKey,
        point: Point,
        deadline: &Deadline,
    ) -> Option<Handle> {
        self.0
            .accessibility
            .hit_test(app, point, deadline)
            .await
            .ok()?
    }

    /// `None` also where the app cannot tell.
    pub async fn topmost_at(
        &self,
        app: AppKey,
        window: Option<WindowId>,
        point: Point,
        deadline: &Deadline,
    ) -> Option<Handle> {
        let found = (self.0.accessibility).topmost_at(app, window, point, deadline);
        found.await.ok()?
    }

    pub(super) async fn parent(&self, element: &Handle, deadline: &Deadline) -> Option<Handle> {
        self.0.accessibility.parent(element, deadline).await.ok()?
    }

    pub async fn document(
        &self,
        app: AppKey,
        title: &str,
        deadline: &Deadline,
    ) -> Option<Document> {
        self.0.accessibility.document(app, title, deadline).await
    }

    pub async fn focused(&self, app: AppKey, deadline: &Deadline) -> Result<Option<Handle>> {
        self.0
            .accessibility
            .focused(app, deadline)
            .await
            .map_err(from_backend)
    }

    pub(super) async fn events(
        &self,
        app: AppKey,
        deadline: &Deadline,
    ) -> Option<deskhand_platform::Events> {
        self.0.accessibility.events(app, deadline).await.ok()
    }

    /// `Covered` if the window would have to be raised.
    pub async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        let taken = self.0.capture.screenshot(window, deadline).await;
        taken.map_err(|error| match error.kind {
            ErrorKind::Unsupported => Error::new(Code::Covered, error.message),
            _ => from_backend(error),
        })
    }

    pub(super) async fn bystanders(
        &self,
        window: WindowId,
        deadline: &Deadline,
    ) -> Result<Bystanders> {
        self.0
            .capture
            .bystanders(window, deadline)
            .await
            .map_err(from_backend)
    }

    pub(super) async fn recognize(
        &self,
        image: &RgbImage,
        deadline: &Deadline,
    ) -> Result<Vec<Phrase>> {
        self.0
            .capture
            .recognize(image, deadline)
            .await
            .map_err(from_backend)
    }

    /// Why what is on the clipboard must not be shown, if a password manager has marked it.
    pub async fn clipboard_refusal(&self, deadline: &Deadline) -> Result<Option<String>> {
        match self.0.input.check_clipboard(deadline).await {
            Err(error) if error.kind == ErrorKind::Unsupported => Ok(Some(error.message)),
            other => other.map(|()| None).map_err(from_backend),
        }
    }

    pub fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.0.input.user_events()
    }

    /// `None` where the system does not report them.
    pub async fn user_inputs(&self, deadline: &Deadline) -> Result<Option<UserInputs>> {
        if_supported(self.0.input.user_inputs(deadline).await)
    }

    pub fn since_user_key(&self) -> Option<Duration> {
        self.0.input.since_user_key()
    }
}
