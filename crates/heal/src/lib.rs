//! Finds the elements of a recorded tree again in a changed one.
