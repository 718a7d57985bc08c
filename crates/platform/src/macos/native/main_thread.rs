//! The main thread's run loop. Without it the frontmost app never changes, observers and the event
//! tap are silent, and the keyboard layout cannot be read.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
};

use dispatch2::DispatchQueue;
use objc2::{MainThreadMarker, rc::autoreleasepool};
use objc2_app_kit::NSWorkspace;
use objc2_core_foundation::{CFRunLoop, kCFRunLoopDefaultMode};

use crate::{Deadline, Error, HANG_TIME, Result};

/// The program's stack size, which is the same as the main thread's.
const STACK: usize = 8 << 20;

/// Runs the program on another thread, and the run loop on this one until the program ends.
pub fn run_main(program: impl FnOnce() -> u8 + Send + 'static) -> u8 {
    // The workspace follows apps on the run loop of the thread that first asks for them.
    autoreleasepool(|_| drop(NSWorkspace::sharedWorkspace().runningApplications()));
    let ended = Arc::new(AtomicBool::new(false));
    let ending = Ending(ended.clone());
    let worker = thread::Builder::new().stack_size(STACK).spawn(move || {
        let _ending = ending;
        program()
    });
    while !ended.load(Ordering::Acquire) {
        // SAFETY: the mode is a constant of CoreFoundation.
        autoreleasepool(|_| CFRunLoop::run_in_mode(unsafe { kCFRunLoopDefaultMode }, 60.0, true));
    }
    worker.ok().and_then(|w| w.join().ok()).unwrap_or(1)
}

/// Stops the run loop, also after a panic.
struct Ending(Arc<AtomicBool>);

impl Drop for Ending {
    fn drop(&mut self) {
        let ended = self.0.clone();
        spawn(move |_| {
            ended.store(true, Ordering::Release);
            if let Some(main) = CFRunLoop::main() {
                main.stop();
            }
        });
    }
}

/// Queues work for the main thread, which runs it in order.
pub fn spawn(work: impl FnOnce(MainThreadMarker) + Send + 'static) {
    DispatchQueue::main().exec_async(|| {
        if let Some(main) = MainThreadMarker::new() {
            autoreleasepool(|_| work(main));
        }
    });
}

pub fn call<T: Send + 'static>(
    deadline: &Deadline,
    work: impl FnOnce(MainThreadMarker) -> T + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    spawn(move |main| drop(sender.send(work(main))));
    let answer = receiver.recv_timeout(deadline.remaining().min(2 * HANG_TIME));
    answer.map_err(|_| Error::failed("deskhand's main thread did not answer in time"))
}
