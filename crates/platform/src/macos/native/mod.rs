//! The [`System`] of a real Mac.

mod apps;
mod clipboard;
mod events;
mod layout;
mod main_thread;
mod permissions;
mod pixels;
mod screen;
mod tap;
mod watching;

use std::{
    ffi::{CStr, c_void},
    time::Duration,
};

use async_trait::async_trait;
pub use clipboard::keep_clipboard;
use deskhand_tree::{Point, Rect};
pub use main_thread::run_main;
use objc2::rc::autoreleasepool;
use objc2_application_services::AXUIElement;
use tokio::sync::{broadcast, mpsc};

use super::backend::system::{
    ClipboardLoan, Event, KeyCap, Permission, Program, RunningApp, Session, Surface, System,
    Tapped, TextLine,
};
use crate::{Deadline, InstalledApp, Resource, Result, RgbImage, UserEvent, WindowId};

/// The real system. Its threads have no autorelease pool, so each call into Objective-C makes one.
pub struct Native;

#[async_trait]
impl System for Native {
    fn session(&self) -> Session {
        screen::session()
    }

    fn apps(&self) -> Vec<RunningApp> {
        autoreleasepool(|_| apps::running())
    }

    fn app(&self, pid: u32) -> Option<RunningApp> {
        autoreleasepool(|_| apps::with_pid(pid))
    }

    fn frontmost(&self) -> Option<u32> {
        autoreleasepool(|_| apps::frontmost())
    }

    fn activate(&self, pid: u32) {
        autoreleasepool(|_| apps::activate(pid));
    }

    fn installed(&self) -> Vec<InstalledApp> {
        autoreleasepool(|_| apps::installed())
    }

    async fn launch(
        &self,
        app: &str,
        resource: Option<&Resource>,
        deadline: &Deadline,
    ) -> Result<Option<u32>> {
        apps::launch(app, resource, deadline).await
    }

    fn default_app(&self, resource: &Resource) -> Option<InstalledApp> {
        autoreleasepool(|_| apps::default_for(resource))
    }

    fn surfaces(&self) -> Vec<Surface> {
        screen::surfaces()
    }

    fn window_id(&self, window: &AXUIElement) -> Option<WindowId> {
        screen::window_id(window)
    }

    fn is_on_screen(&self, point: Point) -> bool {
        screen::is_on_screen(point)
    }

    fn work_areas(&self, deadline: &Deadline) -> Result<Vec<Rect>> {
        main_thread::call(deadline, screen::work_areas)
    }

    fn is_granted(&self, permission: Permission) -> bool {
        permissions::is_granted(permission)
    }

    fn request(&self, permission: Permission) {
        permissions::request(permission);
    }

    fn responsible_program(&self) -> Program {
        autoreleasepool(|_| permissions::responsible_program())
    }

    fn layout(&self, command: bool, deadline: &Deadline) -> Result<Vec<KeyCap>> {
        main_thread::call(deadline, move |main| layout::key_caps(main, command))
    }

    fn pointer(&self) -> Option<Point> {
        events::pointer()
    }

    fn post(&self, event: Event) -> Result<()> {
        events::post(event)
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        tap::subscribe()
    }

    fn since_key_down(&self) -> Option<Duration> {
        events::since_key_down()
    }

    fn can_watch_user(&self, deadline: &Deadline) -> bool {
        main_thread::call(deadline, tap::start).unwrap_or(false)
    }

    fn tap(&self, deadline: &Deadline) -> Result<Option<mpsc::UnboundedReceiver<Tapped>>> {
        main_thread::call(deadline, watching::start)
    }

    fn check_clipboard(&self, deadline: &Deadline) -> Result<()> {
        clipboard::check(deadline)
    }

    fn lend_clipboard(&self, text: &str, deadline: &Deadline) -> Result<Box<dyn ClipboardLoan>> {
        Ok(Box::new(clipboard::lend(text, deadline)?))
    }

    async fn capture(&self, window: WindowId, deadline: &Deadline) -> Result<RgbImage> {
        pixels::capture(window, deadline).await
    }

    fn recognize(&self, image: &RgbImage) -> Result<Vec<TextLine>> {
        autoreleasepool(|_| pixels::recognize(image))
    }
}

/// Looks up a private function at run time. If it were linked, its removal would keep the program
/// from starting.
fn private_function(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: `name` ends in a zero byte.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then_some(address)
}
