//! Rule files on disk, and problems as a user sees them.

use lds_dsl::{Files, Loaded, Problem, Problems, Root, load};
use miette::{GraphicalReportHandler, GraphicalTheme};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

/// The files in `folder`, sorted.
pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    paths
}

/// The name and text of each shipped set.
pub static SHIPPED: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let sets = files_in("../rules").into_iter().filter(|path| path.extension().is_some_and(|e| e == "ldsr"));
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        (&*name.leak(), &*fs::read_to_string(path).unwrap().leak())
    };
    sets.map(read).collect()
});

/// The shipped sets and the real file system.
pub struct Disk;

impl Files for Disk {
    fn shipped(&self) -> &[(&str, &str)] {
        &SHIPPED
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        fs::read_to_string(path)
    }
}

/// Loads `text` as the file `name`.
pub fn load_text(name: &str, text: &str) -> Result<Loaded, Problems> {
    load(&[Root::Text { path: name.into(), text: text.into() }], &Disk)
}

/// The result, or a panic that shows the problems.
#[track_caller]
pub fn ok<T>(result: Result<T, Problems>) -> T {
    result.unwrap_or_else(|problems| panic!("{}", render(problems.iter())))
}

/// Compares `text` with the snapshot that lies beside the file at `path`.
pub fn assert_snapshot(path: &Path, text: &str) {
    let folder = path.canonicalize().unwrap().with_file_name("snapshots");
    insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(path.file_name().unwrap().to_str().unwrap(), text);
    });
}

/// The problems without colour, at a fixed width.
pub fn render<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> String {
    let handler =
        GraphicalReportHandler::new_themed(GraphicalTheme::none()).with_width(110).with_context_lines(1);
    let mut text = String::new();
    for problem in problems {
        handler.render_report(&mut text, problem).unwrap();
        text.push('\n');
    }
    text
}
