//! Holds the table of intrinsics to LLVM's own definitions, as `llvm-tblgen` reads them.

use lds_model::intrinsics::{Intrinsic, Meaning, PointerUse, Synchronisation};
use serde_json::Value;
use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;

/// What LLVM says of an intrinsic.
struct Definition {
    /// The arguments that can point into LDS: flat, LDS and overloaded pointers.
    pointers: Vec<u32>,
    arguments: usize,
    /// Each property, with the argument that it is about.
    properties: Vec<(String, Option<u32>)>,
}

fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("LLVM 22's tools are installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

static DEFINITIONS: LazyLock<BTreeMap<String, Definition>> = LazyLock::new(|| {
    let folder =
        |flag| String::from_utf8(output(Command::new("llvm-config-22").arg(flag))).unwrap().trim().to_owned();
    let (tools, headers) = (folder("--bindir"), folder("--includedir"));
    let source = format!("{headers}/llvm/IR/Intrinsics.td");
    let json =
        output(Command::new(format!("{tools}/llvm-tblgen")).args(["--dump-json", "-I", &headers, &source]));
    let records: Value = serde_json::from_slice(&json).unwrap();
    let names = records["!instanceof"]["Intrinsic"].as_array().unwrap().iter();
    names.map(|name| definition(&records, name.as_str().unwrap())).collect()
});

fn definition(records: &Value, id: &str) -> (String, Definition) {
    let listed = |field: &str| {
        let items = records[id][field].as_array().unwrap().iter();
        items.map(|item| &records[item["def"].as_str().unwrap()]).collect::<Vec<_>>()
    };
    let class = |record: &Value| record["!superclasses"].as_array().unwrap().last().unwrap().clone();
    let may_be_lds = |ty: &Value| match class(ty).as_str().unwrap() {
        "LLVMAnyPointerType" => true,
        "LLVMQualPointerType" => matches!(ty["Sig"][1].as_u64(), None | Some(3)),
        _ => false,
    };
    let property = |record: &Value| match record["ArgNo"].as_u64() {
        Some(place) => (class(record).as_str().unwrap().to_owned(), (place as u32).checked_sub(1)),
        None => (record["!name"].as_str().unwrap().to_owned(), None),
    };
    let types = listed("ParamTypes");
    let name = match records[id]["LLVMName"].as_str().unwrap() {
        "" => id.replacen("int_", "llvm.", 1).replace('_', "."),
        name => name.to_owned(),
    };
    let definition = Definition {
        pointers: (0..).zip(&types).filter(|(_, ty)| may_be_lds(ty)).map(|(at, _)| at).collect(),
        arguments: types.len(),
        properties: listed("IntrProperties").into_iter().map(property).collect(),
    };
    (name, definition)
}

impl Definition {
    fn has(&self, property: &str, argument: Option<u32>) -> bool {
        self.properties.iter().any(|(name, at)| name == property && *at == argument)
    }
}

#[test]
fn every_pointer_that_can_reach_lds_has_a_stated_use() {
    let target = DEFINITIONS.iter().filter(|(name, _)| name.starts_with("llvm.amdgcn."));
    let pointers: Vec<_> =
        target.flat_map(|(name, it)| it.pointers.iter().map(move |&at| (name, at))).collect();
    assert!(pointers.len() > 50, "only {} pointers were found", pointers.len());
    let is_stated = |name, at| Intrinsic::named(name).unwrap().pointers.iter().any(|used| used.0 == at);
    let missing: Vec<_> = pointers.into_iter().filter(|&(name, at)| !is_stated(name, at)).collect();
    assert_eq!(missing, []);
}

#[test]
fn every_row_agrees_with_llvm() {
    for row in Intrinsic::all() {
        let name = format!("llvm.{}", row.name);
        let llvm = DEFINITIONS.get(&name).unwrap_or_else(|| panic!("LLVM has no {name}"));
        for &(at, used) in row.pointers {
            assert!((at as usize) < llvm.arguments, "{name} has no argument {at}");
            let is_kept = !llvm.has("NoCapture", Some(at));
            match used {
                PointerUse::Access(touch) => {
                    let only_reads = llvm.has("ReadOnly", Some(at)) || llvm.has("IntrReadMem", None);
                    let only_writes = llvm.has("WriteOnly", Some(at)) || llvm.has("IntrWriteMem", None);
                    assert!(!is_kept, "{name} may keep its pointer");
                    assert!(!only_reads || touch.reads && !touch.writes, "{name} only reads");
                    assert!(!only_writes || touch.writes && !touch.reads, "{name} only writes");
                    // LLVM leaves open the direction of some copies into LDS.
                    assert!(only_reads || touch.writes, "{name} may write");
                    assert!(only_writes || touch.reads || touch.is_async, "{name} may read");
                }
                PointerUse::Masked | PointerUse::Broadcast => assert!(llvm.has("IntrNoMem", None), "{name}"),
                _ => {}
            }
        }
        assert!(!row.is_uniform || llvm.has("IntrNoMem", None), "{name} depends on memory");
    }
}

#[test]
fn a_name_finds_its_own_row_or_none() {
    for name in DEFINITIONS.keys() {
        let row = Intrinsic::named(name).unwrap();
        assert!(!row.is_known() || *name == format!("llvm.{}", row.name), "{name} is taken for {}", row.name);
    }
    let meaning = |name| Intrinsic::named(name).map(|row| row.meaning);
    assert_eq!(meaning("llvm.memcpy.inline.p3.p1.i64"), Some(Meaning::Memcpy { inline: true }));
    assert_eq!(meaning("llvm.umin.v2i32"), Some(Meaning::Minimum { signed: false }));
    assert_eq!(meaning("memcpy"), None);
}

#[test]
fn an_unknown_intrinsic_does_the_worst() {
    let unknown = Intrinsic::named("llvm.amdgcn.ds.read.tr32.b256.v8i32").unwrap();
    assert_eq!((unknown.pointer(0), unknown.sync), (PointerUse::Escapes, Synchronisation::Unknown));
    assert!(!unknown.is_uniform);
}
