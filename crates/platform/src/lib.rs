//! The seam between deskhand and an operating system, and its backends.
