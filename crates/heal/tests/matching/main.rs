//! The matcher, against changes whose right answer is known.

mod cases;
mod properties;
mod redaction;
mod regression;
