//! The open documents, and the analysis of each.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::*;

use super::analysis::Analysis;
use super::library::LibraryCopy;
use super::text::Lines;
use super::{Refusal, uri};
use crate::driver::{self, Settings, Unsaved};
use crate::source::{FileId, Span};

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// The same for all paths to one file.
    identity: PathBuf,
    text: String,
    analysis: OnceCell<Analysis>,
}

pub struct Workspace {
    settings: Settings,
    folders: Vec<PathBuf>,
    library: LibraryCopy,
    documents: Vec<Document>,
    revision: u64,
}

impl Workspace {
    pub fn new(settings: Settings, folders: Vec<PathBuf>) -> Workspace {
        let library = LibraryCopy::new();
        Workspace { settings, folders, library, documents: Vec::new(), revision: 0 }
    }

    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn open(&mut self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let identity = driver::identity(&uri::to_path(&uri));
        self.documents.retain(|document| document.uri != uri);
        // A new buffer may be a module that was missing.
        self.reread();
        self.documents.push(Document { uri, version, identity, text, analysis: OnceCell::new() });
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let Some(document) = self.documents.iter_mut().find(|it| it.uri == uri) else { return };
        document.version = version;
        for change in params.content_changes {
            let text = &mut document.text;
            let bytes = change.range.map_or(0..text.len(), |it| Lines::of(text).bytes(text, it));
            text.replace_range(bytes, &change.text);
        }
        let changed = document.identity.clone();
        for document in &mut self.documents {
            if document.analysis.get().is_some_and(|analysis| analysis.reads(&changed)) {
                document.analysis.take();
            }
        }
        self.revision += 1;
    }

    pub fn close(&mut self, params: DidCloseTextDocumentParams) {
        self.documents.retain(|document| document.uri != params.text_document.uri);
        self.reread();
    }

    /// Forgets all that was learnt, because files may have changed.
    pub fn reread(&mut self) {
        self.documents.iter_mut().for_each(|document| drop(document.analysis.take()));
        self.revision += 1;
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.iter().find(|document| document.uri == *uri)
    }

    pub fn analysis<'a>(&self, document: &'a Document) -> &'a Analysis {
        document.analysis.get_or_init(|| match self.library.name_of(&document.identity) {
            Some(name) => Analysis::of_library(name, &document.text),
            None => self.analyse(&uri::to_path(&document.uri), &document.text),
        })
    }

    fn analyse(&self, path: &Path, text: &str) -> Analysis {
        let unsaved: Unsaved = self.documents.iter().map(|it| (&*it.identity, &*it.text)).collect();
        Analysis::new(path, text, &unsaved, &self.settings)
    }

    /// The analysis of an open document.
    pub fn file(&self, uri: &Uri) -> Result<(&Analysis, FileId), Refusal> {
        let document =
            self.document(uri).ok_or_else(|| format!("`{}` is not open", uri.as_str()))?;
        let analysis = self.analysis(document);
        Ok((analysis, analysis.root))
    }

    /// The analysis of an open document, and the empty span at the cursor.
    pub fn cursor(&self, at: &TextDocumentPositionParams) -> Result<(&Analysis, Span), Refusal> {
        let (analysis, file) = self.file(&at.text_document.uri)?;
        let offset = analysis.offset(file, at.position);
        Ok((analysis, Span { file, start: offset, end: offset }))
    }

    /// An open file goes by the URI that the editor gave it.
    pub fn location(&self, analysis: &Analysis, span: Span) -> Location {
        let path = match analysis.path(span.file) {
            Some(path) => path.to_owned(),
            None => self.library.path_of(analysis.sources.file(span.file)),
        };
        let open = self.documents.iter().find(|document| document.identity == path);
        let uri = open.map_or_else(|| uri::from_path(&path), |document| document.uri.clone());
        Location { uri, range: analysis.range(span) }
    }

    /// The modules and the folders of modules in `folder`, as a `use` in `importer` sees it.
    pub fn modules_in(&self, importer: &Path, folder: &Path) -> Vec<String> {
        let bases = self.settings.module_folders.iter().map(PathBuf::as_path);
        let bases = bases.chain(importer.parent());
        let paths = bases.flat_map(|base| entries(&base.join(folder)));
        let modules = paths.filter(|path| path != importer && (path.is_dir() || is_source(path)));
        modules.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect()
    }

    /// Visits the open documents, and the other `.k` files of the editor's folders whose text is
    /// `wanted`.
    pub fn each_file(&self, wanted: impl Fn(&str) -> bool, mut visit: impl FnMut(&Analysis)) {
        self.documents.iter().for_each(|document| visit(self.analysis(document)));
        let mut paths = Vec::new();
        self.folders.iter().for_each(|folder| find_sources(folder, &mut paths));
        for path in paths {
            let identity = driver::identity(&path);
            if self.documents.iter().all(|document| document.identity != identity)
                && let Ok(text) = driver::read_source(&path)
                && wanted(&text)
            {
                visit(&self.analyse(&path, &text));
            }
        }
    }
}

/// Links to folders, and caches such as Cargo's `target`, are left out.
fn find_sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in entries(folder) {
        if is_source(&path) {
            found.push(path);
        } else if path.is_dir() && !path.is_symlink() && !path.join("CACHEDIR.TAG").exists() {
            find_sources(&path, found);
        }
    }
}

/// What is in a folder and not hidden.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b".")).map(|it| it.path())
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "k") && path.is_file()
}
