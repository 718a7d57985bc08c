//! The desktop service: one to a desktop, shared by every client.
//!
//! Each part uses only those below it:
//!
//! | Part | Job |
//! |---|---|
//! | `server` | The process, its connections, and the dispatch of each call |
//! | `act` | The pipeline of every action, the permit that it needs, and its routes |
//! | `record` | The log, and the steps that a flow is made of |
//! | `observe` | Reads apps and waits for them. It cannot act |
//! | `supervisor` | Questions to the user, the indicator and the stop |
//! | `policy` | Pure rules for what an agent may see and do |
//! | `model` | The plain data that the others share |

mod act;
mod error;
mod model;
mod observe;
mod peer;
mod policy;
mod progress;
mod record;
pub mod secrets;
mod server;
mod supervisor;

pub use error::from_backend;
pub use server::{Service, run};
