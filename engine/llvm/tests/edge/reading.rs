//! Parsing, reading and listing.

use crate::case::{Case, input};
use lds_llvm::{Ir, Listing, ReadErrorKind};
use lds_model::ir::{Detail, Ordering, Role, Value};

#[test]
fn refuses_bad_text() {
    insta::glob!("refused/*.ll", |path| {
        let error = Ir::parse("input.ll", &std::fs::read(path).unwrap()).unwrap_err();
        insta::assert_snapshot!(format!("{error}\n{}", error.help()));
    });
}

#[test]
fn tells_other_formats_apart() {
    let kind = |bytes: &[u8]| Ir::parse("input", bytes).unwrap_err().kind;
    assert_eq!(kind(b"\x7fELF\x02\x01"), ReadErrorKind::Object);
    assert_eq!(kind(b"!<arch>\n"), ReadErrorKind::Archive);
    assert_eq!(kind(b"CCOB\x02\x00"), ReadErrorKind::Bundle);
    assert_eq!(kind(b"\x10\xff\x10\xad\x01"), ReadErrorKind::Bundle);
    assert_eq!(kind(b"\xff\xfe;\0"), ReadErrorKind::Binary);
    let bitcode = Case::new("loop").ir.to_bitcode();
    for length in (4..bitcode.len() / 2).step_by(61) {
        assert!(matches!(kind(&bitcode[..length]), ReadErrorKind::Damaged(_)));
    }
}

#[test]
fn output_does_not_depend_on_the_name_or_the_line_ends() {
    let text = input("constants");
    let saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let (clean, other) =
        (Ir::parse("a.ll", text.as_bytes()).unwrap(), Ir::parse("b/c.ll", saved.as_bytes()).unwrap());
    assert_eq!(clean.to_bitcode(), other.to_bitcode());
    assert_eq!(Ir::parse("d.bc", &clean.to_bitcode()).unwrap().to_text().len(), clean.to_text().len());
}

#[test]
fn reads_details() {
    let case = Case::new("details");
    let (module, operation) = (&case.module, |start| &case.module.insts[case.inst(start)].operation);
    assert_eq!(
        module.globals.iter().map(|global| module.types[global.ty].size).collect::<Vec<_>>(),
        [128, u64::MAX]
    );
    assert_eq!((module.functions[0].role, module.functions[0].group_shape), (Role::Kernel, Some([64, 2, 1])));
    assert!(
        matches!(&operation("%p").detail, Detail::Offset { offset: 24, strides, inbounds: true } if **strides == [(2, 32)])
    );
    // Without the layout, an i64 would be aligned to 4.
    assert!(matches!(operation("%1").detail, Detail::Memory { align: 8, atomic: false, .. }));
    assert!(
        matches!(&operation("fence").detail, Detail::Fence { ordering: Ordering::Release, scope, partial: true } if &**scope == "workgroup")
    );
    let [then, otherwise] = [1, 2].map(|block| Value::Block(lds_model::BlockId(block)));
    assert_eq!(operation("br").operands[1..], [then, otherwise]);
    let switch = &operation("switch").operands;
    assert_eq!((switch[1], module.integer(switch[2]), switch[3]), (otherwise, Some(-3), then));
}

#[test]
fn finds_things_in_the_original_text() {
    let (case, text) = (Case::new("details"), input("details").replace('\n', " ; note\r\n"));
    let listing = Listing::of_text(&text, &case.module).unwrap();
    assert_eq!(
        &text[listing.span(case.inst("switch")).unwrap()],
        "switch i32 %i, label %else [ i32 -3, label %then ]"
    );
    assert!(text[listing.span(case.function("k")).unwrap()].ends_with("i1 %c) !reqd_work_group_size !0"));
    assert_eq!(listing.name(Value::Inst(case.inst("%1"))), Some("%1"));
    assert_eq!(listing.name(Value::Argument(case.function("k"), 1)), Some("%c"));
    assert_eq!(listing.name(Value::Global(case.global("odd\"name"))), Some("@\"odd\\22name\""));
    assert!(Listing::of_text(&input("loop"), &case.module).is_none());
}

#[test]
fn gives_source_locations() {
    let case = Case::new("debug");
    let places = [
        case.ir.source_location(case.global("v")),
        case.ir.source_location(case.function("k")),
        case.ir.source_location(case.inst("store")),
    ];
    let places = places.map(|place| {
        place.map(|place| format!("{}:{}:{}", place.path().display(), place.line, place.column)).unwrap()
    });
    assert_eq!(places, ["/src/k.hip:2:0", "/src/k.hip:4:0", "/src/k.hip:6:3"]);
    assert_eq!(case.ir.source_location(case.inst("ret")), None);
}
