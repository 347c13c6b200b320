//! Analyses of an AMDGPU module that LDS rules can ask about.
