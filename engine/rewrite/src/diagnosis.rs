//! Errors and warnings about a module.

use lds_dsl::source::{Sources, Span};
use lds_model::FunctionId;
use miette::{Diagnostic, LabeledSpan, NamedSource, Severity, SourceCode};
use std::fmt::{self, Display};
use std::sync::Arc;

/// Why a module is refused, or a remark on it.
#[derive(Clone, Debug)]
pub struct Diagnosis(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    code: &'static str,
    severity: Severity,
    message: String,
    help: Option<String>,
    function: Option<FunctionId>,
    is_about_absent_name: bool,
    label: Option<(NamedSource<Arc<str>>, LabeledSpan)>,
    related: Vec<Diagnosis>,
}

impl Diagnosis {
    pub(crate) fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Parts {
            code,
            severity,
            message,
            help: None,
            function: None,
            is_about_absent_name: false,
            label: None,
            related: vec![],
        }))
    }

    #[doc(hidden)]
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    #[doc(hidden)]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn about(mut self, function: FunctionId) -> Self {
        self.0.function = Some(function);
        self
    }

    pub(crate) fn about_absent_name(mut self) -> Self {
        self.0.is_about_absent_name = true;
        self
    }

    /// Whether it only says that the settings name something which this module lacks. Another module may have it.
    pub fn is_about_absent_name(&self) -> bool {
        self.0.is_about_absent_name
    }

    pub(crate) fn at_rule(self, sources: &Sources, span: Span, label: impl Into<String>) -> Self {
        self.with_label(sources.named(span), LabeledSpan::at(span, label))
    }

    pub(crate) fn with_label(mut self, source: NamedSource<Arc<str>>, label: LabeledSpan) -> Self {
        self.0.label = Some((source, label));
        self
    }

    pub(crate) fn with_related(mut self, related: impl IntoIterator<Item = Diagnosis>) -> Self {
        self.0.related.extend(related);
        self
    }

    /// Puts the name of the module's file before the message.
    pub fn in_file(mut self, name: &str) -> Self {
        self.0.message = format!("{name}: {}", self.0.message);
        self
    }

    /// A stable name for its kind, such as `over-limit`.
    pub fn kind(&self) -> &'static str {
        self.0.code
    }

    /// The kernel or function that it is about.
    pub fn function(&self) -> Option<FunctionId> {
        self.0.function
    }
}

impl Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Diagnosis {}

impl Diagnostic for Diagnosis {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(format!("lds::{}", self.0.code)))
    }

    fn severity(&self) -> Option<Severity> {
        Some(self.0.severity)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.0.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.0.label.as_ref().map(|(source, _)| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.0.label.as_ref().map(|(_, label)| Box::new(std::iter::once(label.clone())) as _)
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(self.0.related.iter().map(|related| related as _)))
    }
}
