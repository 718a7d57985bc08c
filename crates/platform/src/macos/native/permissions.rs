//! Checks and requests permissions, and finds the program that they are granted to.

use std::{
    ffi::{OsStr, c_void},
    os::unix::ffi::OsStrExt,
    path::PathBuf,
};

use objc2_application_services::{
    AXIsProcessTrusted, AXIsProcessTrustedWithOptions, kAXTrustedCheckOptionPrompt,
};
use objc2_core_foundation::{CFBoolean, CFDictionary};
use objc2_core_graphics::{
    CGPreflightListenEventAccess, CGPreflightScreenCaptureAccess, CGRequestListenEventAccess,
    CGRequestScreenCaptureAccess,
};

use super::apps;
use crate::macos::backend::system::{Permission, Program};

pub fn is_granted(permission: Permission) -> bool {
    match permission {
        // SAFETY: it takes no arguments.
        Permission::Accessibility => unsafe { AXIsProcessTrusted() },
        Permission::ScreenRecording => CGPreflightScreenCaptureAccess(),
        Permission::InputMonitoring => CGPreflightListenEventAccess(),
    }
}

pub fn request(permission: Permission) {
    match permission {
        // SAFETY: the key is a constant of AX, and takes a boolean.
        Permission::Accessibility => unsafe {
            let prompt = [kAXTrustedCheckOptionPrompt];
            let options = CFDictionary::from_slices(&prompt, &[CFBoolean::new(true)]);
            AXIsProcessTrustedWithOptions(Some(options.as_opaque()))
        },
        Permission::ScreenRecording => CGRequestScreenCaptureAccess(),
        Permission::InputMonitoring => CGRequestListenEventAccess(),
    };
}

pub fn responsible_program() -> Program {
    let Some(path) = responsible_path() else {
        return Program {
            name: "the app that started deskhand".to_owned(),
            id: String::new(),
        };
    };
    // The outermost bundle, since an editor's helpers are bundles inside it.
    let bundle = path.ancestors().filter(|p| apps::is_bundle(p)).last();
    match bundle.and_then(apps::bundle) {
        Some(app) => Program {
            name: app.name,
            id: app.id,
        },
        None => Program {
            name: path.display().to_string(),
            id: String::new(),
        },
    }
}

fn responsible_path() -> Option<PathBuf> {
    type Responsible = unsafe extern "C" fn(libc::pid_t) -> libc::pid_t;
    let address = super::private_function(c"responsibility_get_pid_responsible_for_pid")?;
    // SAFETY: this is the function's signature, and it takes any pid.
    let pid = unsafe {
        std::mem::transmute::<*mut c_void, Responsible>(address)(std::process::id().cast_signed())
    };
    let mut path = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the size is the buffer's own.
    let length = unsafe { libc::proc_pidpath(pid, path.as_mut_ptr().cast(), path.len() as u32) };
    let path = path.get(..usize::try_from(length).ok()?)?;
    (!path.is_empty()).then(|| OsStr::from_bytes(path).into())
}
