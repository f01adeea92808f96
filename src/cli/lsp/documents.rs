//! The files that the editor has open, as it has them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ls_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, TextDocumentPositionParams, Uri,
};
use twinlight::analysis::{Analysis, Code};
use twinlight::document::TextFile;
use twinlight::files::canonical;

use super::positions;

#[derive(Default)]
pub struct Documents(Vec<Document>);

pub struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    /// Every line ends in `\n`, which changes no position.
    pub text: Arc<str>,
}

/// A place in an open file, and what is known of that file.
pub struct Question<'a> {
    pub documents: &'a Documents,
    pub text: &'a str,
    pub offset: usize,
    pub analysis: Analysis,
}

impl Documents {
    pub fn open(&mut self, params: DidOpenTextDocumentParams) {
        let uri = params.text_document.uri;
        // A buffer that has never been saved has a name, but no folder.
        let path = uri.to_file_path().map_or_else(|| uri.path().as_str().into(), PathBuf::from);
        self.0.retain(|document| document.uri != uri);
        self.0.push(Document { uri, path, text: with_line_feeds(&params.text_document.text) });
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let document = self.0.iter_mut().find(|document| document.uri == params.text_document.uri);
        if let Some((document, change)) = document.zip(params.content_changes.last()) {
            document.text = with_line_feeds(&change.text);
        }
    }

    pub fn close(&mut self, params: &DidCloseTextDocumentParams) {
        self.0.retain(|document| document.uri != params.text_document.uri);
    }

    pub fn all(&self) -> &[Document] {
        &self.0
    }

    /// `None` if the file is not open.
    pub fn question(&self, place: &TextDocumentPositionParams) -> Option<Question<'_>> {
        let document = self.0.iter().find(|document| document.uri == place.text_document.uri)?;
        let offset = positions::offset_of(&document.text, place.position);
        Some(Question {
            documents: self,
            text: &document.text,
            offset,
            analysis: self.with_code(document, |code| code.analyse()),
        })
    }

    pub fn with_code<T>(&self, document: &Document, job: impl FnOnce(Code<'_>) -> T) -> T {
        let unsaved = |path: &Path| Some(Arc::clone(&self.find(path)?.text));
        job(Code { path: &document.path, text: &document.text, unsaved: &unsaved })
    }

    /// A file's name in the protocol and its text: the editor's own if it is open.
    pub fn locate(&self, path: &Path) -> Option<(Uri, Arc<str>)> {
        let on_disk =
            || Some((Uri::from_file_path(canonical(path).ok()?)?, with_line_feeds(TextFile::open(path).ok()?.text())));
        self.find(path).map(|document| (document.uri.clone(), Arc::clone(&document.text))).or_else(on_disk)
    }

    /// An include may be named by way of `..` or a link.
    fn find(&self, path: &Path) -> Option<&Document> {
        let real = canonical(path).ok();
        self.0.iter().find(|document| document.path == path || real.is_some() && canonical(&document.path).ok() == real)
    }
}

fn with_line_feeds(text: &str) -> Arc<str> {
    text.replace("\r\n", "\n").replace('\r', "\n").into()
}
