//! Joint choice of rule firings and placement of LDS variables.
