//! The modules to work on, and the proof that no output is one of them.

mod walk;

pub(crate) use walk::walk;

use crate::error::{Error, Result};
use crate::folder;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A file or folder under any of its names: its device and inode.
type Identity = (u64, u64);

fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

fn identity_of(path: &Path) -> Option<Identity> {
    fs::metadata(path).ok().as_ref().map(identity)
}

/// The modules that some files and folders hold. None of them is opened, as opening can hang.
#[derive(Debug, Default)]
pub struct Corpus {
    /// By the `file` of their records.
    pub(crate) modules: BTreeMap<String, Input>,
    /// The input folders, and those in them that lead to a module.
    folders: HashSet<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Input {
    pub path: PathBuf,
    /// The path of its output: that inside its input folder, perhaps with another extension.
    pub relative: PathBuf,
    pub size: u64,
    identity: Option<Identity>,
}

impl Corpus {
    /// Takes each file as it is, and the `.ll` and `.bc` files in each folder.
    pub fn find(inputs: &[PathBuf]) -> Result<Self> {
        let mut corpus = Self::default();
        for input in inputs {
            if fs::metadata(input).map_err(Error::reading(input))?.is_dir() {
                corpus.add_folder(input)?;
            } else {
                corpus.add(input.clone(), input.file_name().unwrap_or_default().into())?;
            }
        }
        if corpus.modules.is_empty() {
            let names: Vec<_> = inputs.iter().map(|input| input.display().to_string()).collect();
            let message = format!("there is no .ll or .bc file in {}", names.join(", "));
            return Err(Error::new(message, "folders of results inside an input folder are not searched"));
        }
        Ok(corpus)
    }

    fn add_folder(&mut self, root: &Path) -> Result<()> {
        let found = walk(root, |folder| !folder::is_managed(folder))?;
        // An unreadable folder may hide modules, so it fails like one.
        for relative in found.files.into_iter().filter(|path| is_module(path)).chain(found.unreadable) {
            self.folders.extend(relative.ancestors().skip(1).map(|folder| root.join(folder)));
            self.add(root.join(&relative), relative)?;
        }
        Ok(())
    }

    fn add(&mut self, path: PathBuf, relative: PathBuf) -> Result<()> {
        let metadata = fs::metadata(&path).ok();
        let (size, identity) = (metadata.as_ref().map_or(0, Metadata::len), metadata.as_ref().map(identity));
        let file = name(&relative);
        match self.modules.get(&file) {
            None => drop(self.modules.insert(file, Input { path, relative, size, identity })),
            Some(other) if other.identity == identity => {}
            Some(other) => {
                let (first, second) = (other.path.display(), path.display());
                let message = format!("{first} and {second} would both be written to {file}");
                return Err(Error::new(message, "give a folder that holds both, so that their paths differ"));
            }
        }
        Ok(())
    }

    /// Gives every output the extension `.ll`.
    pub fn write_as_text(&mut self) -> Result<()> {
        let mut sources = HashMap::new();
        for input in self.modules.values_mut() {
            if !has_extension(&input.relative, "ll") {
                input.relative.set_extension("ll");
            }
            if let Some(other) = sources.insert(&input.relative, &input.path) {
                let (first, second, both) = (other.display(), input.path.display(), input.relative.display());
                let message = format!("{first} and {second} would both be written to {both}");
                return Err(Error::new(message, "rename one, or leave it out"));
            }
        }
        Ok(())
    }

    /// The modules and records that a run would write to the folder `output`.
    pub fn outputs(&self, output: &Path) -> impl Iterator<Item = PathBuf> {
        let modules = self.modules.values().map(|input| input.relative.as_path());
        modules.chain(folder::RESULT_FILES.map(Path::new)).map(|path| output.join(path))
    }

    /// Whether the file is one of the modules, under any name.
    pub fn holds(&self, path: &Path) -> bool {
        identity_of(path).is_some_and(|id| self.modules.values().any(|input| input.identity == Some(id)))
    }

    /// Refuses an output folder if writing to it could change an input, or add to an input folder.
    pub(crate) fn check_output(&self, output: &Path) -> Result<()> {
        let refuse = |message: String| Err(Error::new(message, "write to another folder"));
        if let Some(input) = self.modules.values().find(|input| folder::is_reserved(&input.relative)) {
            let message = format!("the results need the name of the input {}", input.path.display());
            return Err(Error::new(message, "rename it"));
        }
        let relatives = || self.modules.values().map(|input| input.relative.as_path());
        let folders: HashSet<_> = self.folders.iter().filter_map(|folder| identity_of(folder)).collect();
        let mut parents: Vec<_> = relatives().flat_map(|relative| relative.ancestors().skip(1)).collect();
        parents.sort();
        parents.dedup();
        for parent in parents.into_iter().map(|parent| output.join(parent)) {
            if identity_of(&parent).is_some_and(|id| folders.contains(&id)) {
                return refuse(format!("outputs would go to {}, which holds inputs", parent.display()));
            }
        }
        let files: HashMap<_, _> =
            self.modules.values().filter_map(|input| Some((input.identity?, &input.path))).collect();
        for path in self.outputs(output) {
            if let Some(input) = identity_of(&path).and_then(|id| files.get(&id)) {
                let (path, input) = (path.display(), input.display());
                return refuse(format!("the output {path} is the input {input}, which would be lost"));
            }
        }
        Ok(())
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn is_module(path: &Path) -> bool {
    has_extension(path, "ll") || has_extension(path, "bc")
}

/// A path as text. Bytes that are not UTF-8 are spelled out, so that such names stay apart.
fn name(path: &Path) -> String {
    let chunks = path.as_os_str().as_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
