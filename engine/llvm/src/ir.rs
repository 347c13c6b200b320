//! A module in LLVM's memory.

use crate::dialect::{self, Origin, Reading, Release, WriteError};
use crate::emit::{self, EmitError};
use crate::listing::{Item, Listing};
use crate::parse::{self, ReadError};
use crate::raw::{Ctx, Mod, Val};
use crate::read::{self, Handles};
use inkwell::context::Context;
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use lds_model::ir::Module;
use lds_model::plan::Plan;
use lds_model::{FunctionId, InstId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::rc::Rc;

/// A valid LLVM module. Ids are those of [`Ir::read`] on the module as it now is.
pub struct Ir {
    module: ManuallyDrop<inkwell::module::Module<'static>>,
    owns_module: bool,
    handles: OnceCell<Handles>,
    origin: Rc<Origin>,
    lost_debug_info: bool,
    is_changed: bool,
    /// The input, until the module changes. LLVM would write the same module as other bytes.
    bitcode: Option<Rc<[u8]>>,
    /// The same for text that we printed. LLVM's parser reorders comments and drops some flags of phis.
    text: Option<Rc<str>>,
    /// Outlives the module. Clones share it; a borrowed module has its owner's.
    context: Option<Rc<Context>>,
}

/// A place in the program that the IR was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    /// As the compiler was given it.
    pub file: String,
    /// Where the compiler ran.
    pub directory: String,
    pub line: u32,
    /// 0 if unknown.
    pub column: u32,
}

impl SourceLocation {
    /// The file, seen from the directory.
    pub fn path(&self) -> std::path::PathBuf {
        Path::new(&self.directory).join(&self.file)
    }
}

impl Ir {
    /// Parses and verifies text or bitcode. `name` only appears in errors.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, ReadError> {
        Self::parse_as(name, bytes, &Reading::default())
    }

    /// The same, with what the module may not say of itself.
    pub fn parse_as(name: &str, bytes: &[u8], reading: &Reading) -> Result<Self, ReadError> {
        let context = Rc::new(Context::create());
        let parsed = parse::parse(Ctx(context.raw()), bytes, reading);
        let parsed = parsed.map_err(|kind| ReadError { name: name.into(), kind })?;
        let mut ir = Self::new(parsed.module, true, Some(context));
        ir.lost_debug_info = parsed.lost_debug_info;
        ir.bitcode = parsed.is_exact_bitcode.then(|| bytes.into());
        let is_ours = |text: &&str| {
            text.contains(" !lds.contents !")
                && text.ends_with('\n')
                && !text.contains(['\r', '\t', '\u{feff}'])
        };
        ir.text = std::str::from_utf8(bytes)
            .ok()
            .filter(|text| !parsed.origin.is_adapted && is_ours(text))
            .map(Rc::from);
        ir.origin = parsed.origin.into();
        Ok(ir)
    }

    /// Works on someone else's module, and leaves its context's settings alone.
    ///
    /// # Safety
    /// `module` must be valid IR, outlive the result and its clones, and change only through it meanwhile.
    pub unsafe fn borrow(module: LLVMModuleRef) -> Self {
        Self::new(Mod(module), false, None)
    }

    fn new(module: Mod, owns_module: bool, context: Option<Rc<Context>>) -> Self {
        // SAFETY: the module is live, and `drop` frees it only if it is ours.
        let module = ManuallyDrop::new(unsafe { inkwell::module::Module::new(module.0) });
        Self {
            module,
            owns_module,
            handles: OnceCell::new(),
            origin: Rc::default(),
            lost_debug_info: false,
            is_changed: false,
            bitcode: None,
            text: None,
            context,
        }
    }

    pub(crate) fn raw(&self) -> Mod {
        Mod(self.module.as_mut_ptr())
    }

    fn handles(&self) -> &Handles {
        self.handles.get_or_init(|| read::read(self.raw()).1)
    }

    /// The target triple, which may be empty.
    pub fn triple(&self) -> String {
        self.raw().triple()
    }

    /// Makes a module that names no target one for `amdgcn-amd-amdhsa`.
    pub fn assume_amdhsa(&mut self) {
        if self.triple().is_empty() {
            self.raw().set_triple(c"amdgcn-amd-amdhsa");
            parse::complete_layout(self.raw());
            self.note_change();
        }
    }

    /// Makes every function one for this processor, with its default features.
    pub fn retarget(&mut self, cpu: &str) {
        for function in self.raw().functions().filter(|function| function.first_block().is_some()) {
            function.set_string_attribute("target-cpu", lds_model::processors::successor(cpu));
            function.remove_string_attribute("target-features");
        }
        self.note_change();
    }

    pub(crate) fn note_change(&mut self) {
        (self.bitcode, self.text, self.is_changed) = (None, None, true);
        self.handles.take();
    }

    /// Whether anything has been done to the module since it was parsed.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Whether parsing dropped debug info that was invalid or too old, as LLVM's tools do with a warning.
    pub fn lost_debug_info(&self) -> bool {
        self.lost_debug_info
    }

    /// The module as plain data.
    pub fn read(&self) -> Module {
        let (module, handles) = read::read(self.raw());
        self.handles.get_or_init(|| handles);
        module
    }

    /// Carries out a plan for `module`, which [`Ir::read`] gave, and verifies the result. Ids are then stale.
    pub fn apply(&mut self, module: &Module, plan: &Plan) -> Result<(), EmitError> {
        if emit::is_empty(plan) { Ok(()) } else { self.emit(module, plan).map(drop) }
    }

    /// The same, and reads the result. For each of its instructions, it says which of `module`'s that is, if any.
    pub fn advance(
        &mut self,
        module: &Module,
        plan: &Plan,
    ) -> Result<(Module, Vec<Option<InstId>>), EmitError> {
        let before = self.handles().insts.clone();
        let erased = self.emit(module, plan)?;
        let kept = before.into_iter().zip((0..).map(InstId)).filter(|(inst, _)| !erased.contains(inst));
        let (ids, after): (FxHashMap<_, _>, _) = (kept.collect(), self.read());
        Ok((after, self.handles().insts.iter().map(|inst| ids.get(inst).copied()).collect()))
    }

    fn emit(&mut self, module: &Module, plan: &Plan) -> Result<FxHashSet<Val>, EmitError> {
        let result = emit::apply(self.raw(), self.handles(), module, plan);
        self.note_change();
        result
    }

    /// The names of a function's parameters; empty for those without one.
    pub fn parameter_names(&self, function: FunctionId) -> Vec<String> {
        self.handles().functions[function.index()].parameters().map(|parameter| parameter.name()).collect()
    }

    /// The module as inkwell shows it, to look at only.
    pub fn module(&self) -> &inkwell::module::Module<'_> {
        // SAFETY: this only shortens the context's lifetime to that of `self`, which keeps it alive.
        unsafe { &*std::ptr::from_ref::<inkwell::module::Module<'static>>(&self.module).cast() }
    }

    /// The module as bitcode. Bitcode that nothing has changed comes back as it was given.
    pub fn to_bitcode(&self) -> Vec<u8> {
        self.bitcode.as_deref().map_or_else(|| self.as_it_came(Mod::bitcode), <[u8]>::to_vec)
    }

    /// The module as text. Our own output comes back as it was given, if nothing has changed it.
    pub fn to_text(&self) -> String {
        self.text.as_deref().map_or_else(|| self.as_it_came(Mod::print), str::to_owned)
    }

    /// The module as bitcode or as text, for `release` or else for what wrote it. An older release gets text, as
    /// bitcode does not go backwards. `cpu` is the processor of kernels that name none.
    pub fn to_bytes(
        &self,
        as_bitcode: bool,
        release: Option<Release>,
        cpu: Option<&str>,
    ) -> Result<Vec<u8>, WriteError> {
        Ok(match (release, as_bitcode) {
            (Some(release), _) if !release.is_own() => {
                dialect::write_for(self.clone().raw(), &self.origin, release, cpu)?.into()
            }
            (Some(_), true) if self.origin.is_newer() => self.raw().bitcode(),
            (Some(_), false) if self.origin.is_newer() => self.raw().print().into(),
            (_, true) => self.to_bitcode(),
            (_, false) => self.to_text().into(),
        })
    }

    fn as_it_came<T>(&self, write: fn(Mod) -> T) -> T {
        if !self.origin.is_newer() {
            return write(self.raw());
        }
        let copy = self.clone();
        self.origin.restore_triple(copy.raw());
        write(copy.raw())
    }

    /// Runs LLVM's verifier.
    pub fn verify(&self) -> Result<(), String> {
        self.raw().verify()
    }

    /// The module as text, with the place of everything in it.
    pub fn listing(&self) -> Listing {
        Listing::of_printed(self.raw().print(), &self.read())
    }

    /// Where debug info says that an instruction, a function or a variable comes from.
    pub fn source_location(&self, item: impl Into<Item>) -> Option<SourceLocation> {
        let handles = self.handles();
        let (value, column) = match item.into() {
            Item::Inst(inst) => {
                let inst = handles.insts[inst.index()];
                inst.debug_location().map(|_| (inst, inst.debug_column()))?
            }
            Item::Function(function) => (handles.functions[function.index()], 0),
            Item::Global(global) => {
                (Some(handles.globals[global.index()]).filter(|g| !read::is_alias(*g))?, 0)
            }
        };
        let line = Some(value.debug_line()).filter(|&line| line != 0)?;
        let (directory, file) = value.debug_file();
        Some(SourceLocation { file, directory, line, column })
    }
}

/// A copy with the same ids, so that one parse serves several rewrites.
impl Clone for Ir {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.raw().copy(), true, self.context.clone());
        (copy.lost_debug_info, copy.is_changed) = (self.lost_debug_info, self.is_changed);
        copy.origin = self.origin.clone();
        (copy.bitcode, copy.text) = (self.bitcode.clone(), self.text.clone());
        copy
    }
}

impl Drop for Ir {
    fn drop(&mut self) {
        if self.owns_module {
            // SAFETY: the module is ours, and is not used again.
            unsafe { ManuallyDrop::drop(&mut self.module) }
        }
    }
}

impl std::fmt::Debug for Ir {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Ir").field("triple", &self.triple()).finish_non_exhaustive()
    }
}
