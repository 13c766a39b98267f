//! `kcc fmt` for a buffer.

use lsp_types::{DocumentFormattingParams, TextEdit};

use super::Refusal;
use super::workspace::Workspace;
use crate::format::format;
use crate::source::Span;

/// One edit, which spares the unchanged lines at both ends. None if there are syntax errors.
pub fn edits(
    workspace: &Workspace,
    params: DocumentFormattingParams,
) -> Result<Option<Vec<TextEdit>>, Refusal> {
    let (analysis, file) = workspace.file(&params.text_document.uri)?;
    let old = analysis.text(file);
    let Ok(new) = format(file, old) else { return Ok(None) };
    if new == old {
        return Ok(Some(Vec::new()));
    }
    let start = common_length(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let from_end = |text| str::split_inclusive(text, '\n').rev();
    let end = common_length(from_end(&old[start..]), from_end(&new[start..]));
    let range = analysis.range(Span::new(file, start..old.len() - end));
    Ok(Some(vec![TextEdit::new(range, new[start..new.len() - end].to_owned())]))
}

fn common_length<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
}
