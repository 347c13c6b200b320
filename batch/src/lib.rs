//! Result records of corpus runs, and their comparison.
