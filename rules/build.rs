//! Rebuilds the crate when a file is added to the folder that it embeds, or removed from it.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
