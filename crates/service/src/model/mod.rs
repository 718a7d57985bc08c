//! The plain data that the parts of the service pass to each other.

pub mod dates;
pub mod dialog_folder;
pub mod document;
pub mod fields;
pub mod file_dialog;
pub mod file_types;
pub mod focus;
pub mod items;
pub mod location;
pub mod options;
pub mod popup;
pub mod search;
pub mod sheet;
pub mod step;
pub mod target;
pub mod text_job;
pub mod view;
