//! `lds-opt worker`.

#[derive(Debug, clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<(), crate::Failure> {
        Err(crate::Failure::silent())
    }
}
