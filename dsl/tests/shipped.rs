//! The shipped sets check cleanly.

mod common;

use common::{Disk, SHIPPED, render};
use lds_dsl::{Root, load};

#[test]
fn each_set_and_a_copy_of_it_load_as_one_without_warnings() {
    for (name, text) in SHIPPED.iter() {
        let set = Root::Shipped(name.to_string());
        let alone =
            load(&[set.clone()], &Disk).unwrap_or_else(|problems| panic!("{}", render(problems.iter())));
        let copy = Root::Text { path: format!("{name}.ldsr").into(), text: text.to_string() };
        let both = load(&[set, copy], &Disk).unwrap_or_else(|problems| panic!("{}", render(problems.iter())));
        assert_eq!(render(&both.warnings), "");
        assert_eq!(both.rules.rules.len(), alone.rules.rules.len());
        assert_eq!(both.rules.equalities.len(), alone.rules.equalities.len());
    }
}
