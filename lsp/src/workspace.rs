//! The open documents, laid over the files on disk.

use crate::protocol::{Range, TextDocument, path_of, uri_of};
use lds_dsl::source::{Span, normalize};
use lds_dsl::syntax::{Item, ItemKind, Name};
use lds_dsl::{Analysis, Files, Origin, Root, analyze};
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;

/// A document that is open in the editor.
pub struct Document {
    pub path: PathBuf,
    /// Normalized, as spans count it. That changes no line or column.
    pub text: String,
}

/// What the server knows of files.
pub struct Workspace<'a> {
    disk: &'a dyn Files,
    documents: BTreeMap<String, Document>,
    /// Holds copies of shipped sets, since an editor can only jump to a file.
    copies: OnceCell<Option<TempDir>>,
}

impl Files for Workspace<'_> {
    fn shipped(&self) -> &[(&str, &str)] {
        self.disk.shipped()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        self.open_at(path).map_or_else(|| self.disk.read(path), |(_, document)| Ok(document.text.clone()))
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.disk.canonical(path)
    }
}

impl<'a> Workspace<'a> {
    pub fn new(disk: &'a dyn Files) -> Self {
        Self { disk, documents: BTreeMap::new(), copies: OnceCell::new() }
    }

    pub fn open(&mut self, TextDocument { uri, language_id, text }: TextDocument) {
        let unsaved =
            || PathBuf::from(&uri).with_extension(if language_id == "yaml" { "yaml" } else { "ldsr" });
        let path = path_of(&uri).unwrap_or_else(unsaved);
        self.documents.insert(uri, Document { path, text: normalize(&text) });
    }

    pub fn change(&mut self, uri: &str, text: &str) {
        if let Some(document) = self.documents.get_mut(uri) {
            document.text = normalize(text);
        }
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(uri);
    }

    pub fn uris(&self) -> impl Iterator<Item = &str> {
        self.documents.keys().map(String::as_str)
    }

    pub fn document(&self, uri: &str) -> Option<&Document> {
        self.documents.get(uri)
    }

    fn open_at(&self, path: &Path) -> Option<(&String, &Document)> {
        let wanted = self.canonical(path);
        self.documents.iter().find(|(_, document)| self.canonical(&document.path) == wanted)
    }

    /// Checks `text` as the file at `path`.
    pub fn view(&self, path: &Path, text: &str) -> View {
        let analysis = analyze(&[Root::Text { path: path.to_owned(), text: text.to_owned() }], self);
        let own = analysis.files.iter().position(|file| file.is_root).map(|index| index as u32);
        View { analysis, own }
    }

    /// Where the editor finds `span`.
    pub fn location(&self, view: &View, span: Span) -> Option<Value> {
        let uri = match &view.analysis.files[span.file as usize].origin {
            Origin::File(path) => self.open_at(path).map_or_else(|| uri_of(path), |(uri, _)| uri.clone()),
            Origin::Shipped(name) => uri_of(&self.copy(name, view.text(span.file))?),
        };
        Some(json!({"uri": uri, "range": view.range(span)}))
    }

    fn copy(&self, name: &str, text: &str) -> Option<PathBuf> {
        let folder = self.copies.get_or_init(|| TempDir::with_prefix("lds-opt-rules-").ok()).as_ref()?;
        let path = folder.path().join(format!("{name}.ldsr"));
        if !path.exists() {
            fs::write(&path, text).ok()?;
            let mut permissions = fs::metadata(&path).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        Some(path)
    }
}

/// A checked document, with all that it imports.
pub struct View {
    pub analysis: Analysis,
    /// The `file` of the document's own spans. One that is too large has none.
    pub own: Option<u32>,
}

impl View {
    fn text(&self, file: u32) -> &str {
        self.analysis.rules.sources.files().nth(file as usize).map_or("", |(_, text)| text)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::of(self.text(span.file), span.start as usize, span.end as usize)
    }

    /// The span is in the document, and holds or ends at `offset`.
    pub fn covers(&self, span: Span, offset: usize) -> bool {
        Some(span.file) == self.own && (span.start as usize..=span.end as usize).contains(&offset)
    }

    /// The parameters, definitions and rules of all files, the document's own first, with their names.
    pub fn declarations(&self) -> impl Iterator<Item = (&Name, &Item)> {
        let mut files: Vec<_> = self.analysis.files.iter().collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.sees.len()));
        files.into_iter().flat_map(|file| &file.tree.items).filter_map(|item| match &*item.node {
            ItemKind::Parameter(parameter) => Some((&parameter.name, item)),
            ItemKind::Definition(definition) => Some((&definition.name, item)),
            ItemKind::Rule(rule) => Some((rule.name.as_ref()?, item)),
            _ => None,
        })
    }

    /// One line that sums up a declaration.
    pub fn signature(&self, name: &Name, item: &Item) -> String {
        let rules = &self.analysis.rules;
        match &*item.node {
            ItemKind::Parameter(declared) => {
                let checked = rules.parameters.iter().find(|parameter| parameter.name == name.kind);
                let default = checked.map_or(String::new(), |parameter| format!(" = {}", parameter.value));
                format!("param {}: {}{default}", name.kind, declared.ty.kind)
            }
            ItemKind::Definition(declared) => {
                let typed = |(name, ty): &(Name, Name)| format!("{}: {}", name.kind, ty.kind);
                let arguments: Vec<_> = declared.arguments.iter().map(typed).collect();
                let checked = rules.definitions.iter().find(|definition| definition.span == name.span);
                let result = checked.and_then(|definition| definition.result.as_ref());
                let result = result.map_or(String::new(), |result| format!(" -> {}", result.ty));
                format!("def {}({}){result}", name.kind, arguments.join(", "))
            }
            _ => format!("rule {}", name.kind),
        }
    }
}
