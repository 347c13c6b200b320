//! Why each rule did or did not fire.
