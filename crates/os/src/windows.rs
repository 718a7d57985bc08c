//! The calls to Windows.

#![allow(unsafe_code)]

use std::{
    fs, io,
    os::windows::{
        io::{AsRawHandle, FromRawHandle, OwnedHandle},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

use tokio::signal::windows::{ctrl_c, ctrl_close, ctrl_shutdown};
use windows_sys::Win32::{
    Foundation::{ERROR_ACCESS_DENIED, WAIT_TIMEOUT},
    System::{
        Console::FlushConsoleInputBuffer,
        RemoteDesktop::ProcessIdToSessionId,
        Threading::{
            CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, OpenProcess, PROCESS_SYNCHRONIZE,
            WaitForSingleObject,
        },
    },
};

/// Returns the runtime folder where `XDG_RUNTIME_DIR` gives none.
pub fn default_runtime_folder() -> io::Result<PathBuf> {
    let local =
        dirs::data_local_dir().ok_or_else(|| io::Error::other("there is no user profile"))?;
    Ok(local.join("deskhand").join("run"))
}

/// Makes a folder in the user's profile, whose permissions it inherits. Elsewhere it would not be
/// private, so that is refused.
pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    let own = [dirs::home_dir(), dirs::data_dir(), dirs::data_local_dir()];
    if !own.iter().flatten().any(|own| folder.starts_with(own)) {
        return Err(io::Error::other("it is outside your user profile"));
    }
    fs::create_dir_all(folder)
}

/// The file inherits the permissions of its private folder.
pub fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    options.create(true);
    options
}

pub fn desktop_key() -> crate::Result<String> {
    let mut session = 0;
    // SAFETY: the pointer is to a local number, which outlives the call.
    if unsafe { ProcessIdToSessionId(std::process::id(), &mut session) } == 0 {
        let cause = io::Error::last_os_error();
        return Err(crate::Error::Failed(format!(
            "cannot tell which session this is: {cause}"
        )));
    }
    Ok(session.to_string())
}

pub fn detach(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW)
}

pub fn is_running(pid: u32) -> bool {
    // SAFETY: the call takes no pointers.
    let process = unsafe { OpenProcess(PROCESS_SYNCHRONIZE, 0, pid) };
    if process.is_null() {
        return io::Error::last_os_error().raw_os_error() == Some(ERROR_ACCESS_DENIED as i32);
    }
    // SAFETY: the handle was just opened, and nothing else owns it.
    let process = unsafe { OwnedHandle::from_raw_handle(process) };
    // SAFETY: the handle is open, with the right to wait on it.
    unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT }
}

pub async fn termination() {
    let (Ok(mut interrupt), Ok(mut close), Ok(mut shutdown)) =
        (ctrl_c(), ctrl_close(), ctrl_shutdown())
    else {
        return std::future::pending().await;
    };
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = close.recv() => {}
        _ = shutdown.recv() => {}
    }
}

/// Windows cannot replace a process, so this waits for the command and exits with its code.
pub fn exec(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

pub fn discard_typed_input() {
    // SAFETY: the handle is the standard input's. The call fails if that is no console.
    unsafe { FlushConsoleInputBuffer(io::stdin().as_raw_handle()) };
}

/// Named pipes. All users share their names, so each pipe gets a random one, which is written to
/// the private file where a Unix socket would be.
pub mod socket {
    use std::{fs, io, path::Path};

    use interprocess::os::windows::{
        named_pipe::{
            PipeListenerOptions,
            pipe_mode::Bytes,
            tokio::{DuplexPipeStream, PipeListener},
        },
        security_descriptor::SecurityDescriptor,
    };
    use widestring::u16cstr;

    pub type Listener = PipeListener<Bytes, Bytes>;
    pub type Stream = DuplexPipeStream<Bytes>;

    fn prefix(pid: u32) -> String {
        format!(r"\\.\pipe\deskhand-{pid}-")
    }

    pub fn listen(path: &Path) -> io::Result<Listener> {
        let name = format!("{}{:x}", prefix(std::process::id()), fastrand::u128(..));
        let owner_only = SecurityDescriptor::deserialize(u16cstr!("D:P(A;;GA;;;OW)"))?;
        let options = PipeListenerOptions::new()
            .path(&*name)
            .security_descriptor(Some(owner_only));
        let listener = options.create_tokio_duplex()?;
        fs::write(path, &name).map(|()| listener)
    }

    pub async fn connect(path: &Path) -> io::Result<Stream> {
        let name = fs::read_to_string(path)?;
        let stream = Stream::connect_by_path(&*name).await?;
        // The name of a pipe whose owner was killed is free for anyone to take.
        match name.starts_with(&prefix(stream.server_process_id()?)) {
            true => Ok(stream),
            false => Err(io::ErrorKind::ConnectionRefused.into()),
        }
    }

    /// Returns a connection and its peer's pid. The pipe's permissions keep other users out.
    pub async fn accept(listener: &Listener) -> io::Result<Option<(Stream, Option<u32>)>> {
        let stream = listener.accept().await?;
        let pid = stream.client_process_id().ok();
        Ok(Some((stream, pid)))
    }
}
