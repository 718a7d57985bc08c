//! `deskhand service`

use std::process::ExitCode;

use deskhand_platform::HANG_TIME;
use deskhand_service as service;

/// Trees are walked by recursion, to a bounded depth.
const STACK_BYTES: usize = 16 << 20;

pub fn run() -> ExitCode {
    crate::output::log_to_stderr(false);
    ExitCode::from(deskhand_platform::run_main(|| {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        match runtime
            .worker_threads(2)
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()
        {
            Ok(runtime) => {
                let served = runtime.block_on(service::run());
                // The last task to go drops the backend, which undoes what it set in other apps.
                runtime.shutdown_timeout(HANG_TIME);
                u8::from(served.is_err())
            }
            Err(error) => {
                eprintln!("{error}");
                1
            }
        }
    }))
}
