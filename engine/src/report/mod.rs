//! Where every LDS byte went.
