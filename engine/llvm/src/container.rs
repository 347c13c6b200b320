//! Takes a device's module out of the files in which clang packs it.

use object::read::elf::{ElfFile64, FileHeader};
use object::{Endianness, Object, ObjectSection, elf};
use std::io::Read;

const BUNDLE: &str = "__CLANG_OFFLOAD_BUNDLE__";
const TEXT_START: &str = "; __CLANG_OFFLOAD_BUNDLE____START__ ";
const TEXT_END: &str = "; __CLANG_OFFLOAD_BUNDLE____END__ ";
const COMPRESSED: &[u8] = b"CCOB";
const OFFLOAD_BINARY: &[u8] = b"\x10\xFF\x10\xAD";
/// An object holds a compressed bundle of code objects, and each of those its bitcode.
const MAX_DEPTH: u32 = 4;
/// The most bytes that are decompressed or copied, for all modules together.
const MAX_BYTES: usize = 1 << 30;
const MAX_ENTRIES: usize = 4096;

/// Why no one module can be taken out of a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnpackError {
    #[error("the {0} is damaged, or of a version that is not known")]
    Damaged(&'static str),
    #[error("it holds more than {MAX_BYTES} bytes or {MAX_ENTRIES} modules, which are the limits")]
    TooLarge,
    #[error("it holds several device modules, for {}", .0.join(", "))]
    Several(Vec<String>),
    #[error("it holds no module for `{wanted}`, only for {}", .held.join(", "))]
    Lacking { wanted: String, held: Vec<String> },
}

impl UnpackError {
    /// What to do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Damaged(_) => "the file may be cut short: build or copy it again",
            Self::TooLarge => "take the module out with `clang-offload-bundler --unbundle`",
            Self::Several(_) | Self::Lacking { .. } => "choose one with --mcpu",
        }
    }
}

type Result<T = ()> = std::result::Result<T, UnpackError>;

/// The AMDGPU module in an offload bundle, an offload binary or an object file; of several, the one for `cpu`.
/// `None` if the bytes are no such file, or hold no IR.
pub fn unpack(bytes: &[u8], cpu: Option<&str>) -> Result<Option<Vec<u8>>> {
    let mut search = Search { modules: Vec::new(), bytes_left: MAX_BYTES, entries_left: MAX_ENTRIES };
    search.container(bytes, "", MAX_DEPTH)?;
    let mut modules = search.modules;
    let held: Vec<_> = modules.iter().map(|(arch, _)| arch.clone()).collect();
    if let Some(wanted) = cpu.filter(|_| modules.len() > 1) {
        let is_exact = held.iter().any(|arch| arch == wanted);
        modules.retain(|(arch, _)| arch == wanted || !is_exact && arch.split(':').next() == Some(wanted));
        if modules.is_empty() {
            return Err(UnpackError::Lacking { wanted: wanted.into(), held });
        }
    }
    match modules.len() {
        0 | 1 => Ok(modules.pop().map(|(_, module)| module)),
        _ => Err(UnpackError::Several(modules.into_iter().map(|(arch, _)| arch).collect())),
    }
}

/// Whether the bytes start as bitcode does, bare or in its wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B")
}

struct Search {
    /// Each with its processor.
    modules: Vec<(String, Vec<u8>)>,
    bytes_left: usize,
    entries_left: usize,
}

impl Search {
    fn container(&mut self, bytes: &[u8], arch: &str, depth: u32) -> Result {
        let Some(depth) = depth.checked_sub(1) else { return Ok(()) };
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
        if bytes.starts_with(BUNDLE.as_bytes()) {
            let entries = bundle(bytes).ok_or(UnpackError::Damaged("offload bundle"))?;
            entries.into_iter().try_for_each(|(id, entry)| self.entry(&id, entry, depth))
        } else if bytes.starts_with(OFFLOAD_BINARY) {
            let entries = offload_binaries(bytes).ok_or(UnpackError::Damaged("offload binary"))?;
            entries.into_iter().try_for_each(|(id, entry)| self.entry(&id, entry, depth))
        } else if bytes.starts_with(COMPRESSED) {
            let inner = self.decompressed(bytes)?;
            self.container(&inner, arch, depth)
        } else if bytes.starts_with(&elf::ELFMAG) {
            self.object(bytes, arch, depth)
        } else if text.starts_with(TEXT_START.as_bytes()) {
            self.text_bundle(&String::from_utf8_lossy(text))
        } else {
            Ok(())
        }
    }

    /// `id` holds the triple and the processor, as in `hip-amdgcn-amd-amdhsa--gfx942`.
    fn entry(&mut self, id: &str, bytes: &[u8], depth: u32) -> Result {
        self.entries_left = self.entries_left.checked_sub(1).ok_or(UnpackError::TooLarge)?;
        match device_arch(id) {
            Some(arch) if is_bitcode(bytes) => self.keep(arch, bytes),
            Some(arch) => self.container(bytes, arch, depth),
            None => Ok(()),
        }
    }

    fn keep(&mut self, arch: &str, module: &[u8]) -> Result {
        self.spend(module.len())?;
        self.modules.push((arch.into(), module.into()));
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(UnpackError::TooLarge)?;
        Ok(())
    }

    fn text_bundle(&mut self, text: &str) -> Result {
        for part in text.split(TEXT_START).skip(1) {
            let entry = part.split_once(TEXT_END).and_then(|(entry, _)| entry.split_once('\n'));
            let (id, module) = entry.ok_or(UnpackError::Damaged("offload bundle"))?;
            device_arch(id.trim()).into_iter().try_for_each(|arch| self.keep(arch, module.as_bytes()))?;
        }
        Ok(())
    }

    fn object(&mut self, bytes: &[u8], arch: &str, depth: u32) -> Result {
        let Ok(file) = ElfFile64::<Endianness>::parse(bytes) else { return Ok(()) };
        let is_device = file.elf_header().e_machine(file.endian()) == elf::EM_AMDGPU;
        for section in file.sections() {
            let (Ok(name), Ok(data)) = (section.name(), section.data()) else { continue };
            match name {
                ".llvm.offloading" | ".hip_fatbin" => self.container(data, arch, depth)?,
                ".llvmbc" | ".llvm.lto" if is_device && is_bitcode(data) => self.keep(arch, data)?,
                _ => name.strip_prefix(BUNDLE).into_iter().try_for_each(|id| self.entry(id, data, depth))?,
            }
        }
        Ok(())
    }

    /// The header has the version and the method, then sizes that widen with the version, then a hash.
    fn decompressed(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        let damaged = || UnpackError::Damaged("compressed offload bundle");
        let (size, start) = match number::<2>(bytes, 4) {
            Some(1) => (number::<4>(bytes, 8), 20),
            Some(2) => (number::<4>(bytes, 12), 24),
            Some(3) => (number::<8>(bytes, 16), 32),
            _ => return Err(damaged()),
        };
        let (size, data) = size.zip(bytes.get(start..)).ok_or_else(damaged)?;
        self.spend(size)?;
        let inner = match number::<2>(bytes, 6) {
            Some(0) => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data, size).ok(),
            Some(1) => ruzstd::decoding::StreamingDecoder::new(data).ok().and_then(|decoder| {
                let mut inner = Vec::new();
                decoder.take(size as u64).read_to_end(&mut inner).ok().map(|_| inner)
            }),
            _ => None,
        };
        inner.filter(|inner| inner.len() == size).ok_or_else(damaged)
    }
}

fn device_arch(id: &str) -> Option<&str> {
    (id.contains("amdgcn") || id.contains("amdgpu")).then(|| &id[id.find("gfx").unwrap_or(0)..])
}

/// The little-endian number of `N` bytes at `at`.
fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let digits = bytes.get(at..)?.first_chunk::<N>()?;
    Some(digits.iter().rev().fold(0, |number, &digit| number << 8 | usize::from(digit)))
}

/// The bytes whose offset and size stand at `at`.
fn extent(bytes: &[u8], at: usize) -> Option<&[u8]> {
    bytes.get(number::<8>(bytes, at)?..)?.get(..number::<8>(bytes, at.checked_add(8)?)?)
}

/// After the magic word comes a count, and for each entry its extent and its id with that one's length.
fn bundle(bytes: &[u8]) -> Option<Vec<(String, &[u8])>> {
    let (mut at, mut entries) = (BUNDLE.len() + 8, Vec::new());
    for _ in 0..number::<8>(bytes, BUNDLE.len())? {
        let id = bytes.get(at + 24..)?.get(..number::<8>(bytes, at + 16)?)?;
        entries.push((String::from_utf8_lossy(id).into(), extent(bytes, at)?));
        at += 24 + id.len();
    }
    Some(entries)
}

/// They follow each other, each with one image and a table of strings that has its `triple` and its `arch`.
fn offload_binaries(mut bytes: &[u8]) -> Option<Vec<(String, &[u8])>> {
    let mut entries = Vec::new();
    while bytes.starts_with(OFFLOAD_BINARY) {
        let size = number::<8>(bytes, 8).filter(|_| number::<4>(bytes, 4) == Some(1))?;
        let (binary, rest) = bytes.split_at_checked(size)?;
        let header = number::<8>(binary, 16).filter(|&at| at < size)?;
        let strings = binary.get(number::<8>(binary, header + 8)?..)?.chunks_exact(16);
        let strings = strings.take(number::<8>(binary, header + 16)?);
        let text = |pair, at| binary.get(number::<8>(pair, at)?..)?.split(|&byte| byte == 0).next();
        let value = |key: &[u8]| text(strings.clone().find(|pair| text(pair, 0) == Some(key))?, 8);
        let id = [value(b"triple")?, value(b"arch").unwrap_or_default()].join(&b'-');
        entries.push((String::from_utf8_lossy(&id).into(), extent(binary, header + 24)?));
        bytes = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
    }
    Some(entries)
}
