//! Plain data that the stages of lds-opt exchange: the module as read, and the plan to emit.
