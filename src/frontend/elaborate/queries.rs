//! `@index`, `@groupsize`, `@groups` and `@ndrange`.

use ast::Query;

use super::launch::Kernel;
use super::prelude::*;
use crate::frontend::hints;

#[derive(Clone, Copy, PartialEq)]
enum Among {
    Global,
    Local,
    Group,
    Subgroup,
    Lane,
}

const INDICES: [(&str, Among); 5] = [
    ("global", Among::Global),
    ("local", Among::Local),
    ("group", Among::Group),
    ("subgroup", Among::Subgroup),
    ("lane", Among::Lane),
];

impl<'a> Elaborator<'a> {
    /// The meaning of `word`, one of the `choices` that `owner` takes.
    pub(super) fn word<T: Copy>(
        &mut self,
        word: &ast::Name,
        owner: &str,
        choices: &[(&str, T)],
    ) -> Outcome<T> {
        if let Some(&(_, meaning)) = choices.iter().find(|(text, _)| *text == word.text) {
            return Ok(meaning);
        }
        let texts = || choices.iter().map(|&(text, _)| text);
        let known = listed(texts().map(|text| format!("`{text}`")));
        let error = Diagnostic::error(
            codes::UNKNOWN_WORD,
            format!("`{owner}` does not take `{}`", word.text),
        )
        .label(
            word.span,
            format!("expected {}{known}", if choices.len() > 1 { "one of " } else { "" }),
        );
        self.fail(hints::with_closest(error, word, texts()))
    }

    pub(super) fn query(
        &mut self,
        query: Query,
        words: &[ast::Name],
        span: Span,
    ) -> Outcome<Val<'a>> {
        let (owner, among, rest) = match (query, words) {
            (Query::Index, [first, rest @ ..]) => {
                ("@index", self.word(first, "@index", &INDICES)?, rest)
            }
            (Query::Index, []) => {
                let error = Diagnostic::error(codes::UNKNOWN_WORD, "`@index` must say which index");
                return self.fail(error.label(span, "no index is named").fix(
                    "for the item's place in the range, write `@index(global)`",
                    span,
                    "@index(global)",
                ));
            }
            (Query::NdRange, _) => ("@ndrange", Among::Global, words),
            (Query::GroupSize, _) => ("@groupsize", Among::Local, words),
            (Query::Groups, _) => ("@groups", Among::Group, words),
        };
        let linear = match rest {
            [] => false,
            [word] => self.word(word, owner, &[("linear", true)])?,
            [_, extra, ..] => {
                return self.refuse(
                    codes::UNKNOWN_WORD,
                    format!("too many words for `{owner}`"),
                    extra.span,
                    "one too many",
                );
            }
        };
        let what = &format!("`{}`", self.sources.text(span));
        let kernel = match among {
            Among::Global => self.kernel(what, span)?,
            _ => self.grouped_kernel(what, span)?,
        };
        self.at(span);
        let (shape, indices) = self.coordinates(&kernel, among);
        let function = self.ir();
        let values = match (query, among) {
            (Query::Index, Among::Subgroup) => vec![function.leaf(Leaf::SubgroupIndex)],
            (Query::Index, Among::Lane) => {
                let local = function.row_major(&indices, &shape);
                vec![function.binary_int(BinaryOp::And, local, i64::from(SUBGROUP_SIZE) - 1)]
            }
            (Query::Index, _) if linear => vec![function.row_major(&indices, &shape)],
            (Query::Index, _) => indices,
            _ if linear => vec![function.product(&shape)],
            _ => shape,
        };
        Ok(match values[..] {
            [value] => Val::Scalar(value),
            _ => Val::Tuple(values.into_iter().map(Val::Scalar).collect()),
        })
    }

    /// A shape, and this item's or group's place in it.
    fn coordinates(&mut self, kernel: &Kernel, among: Among) -> (Vec<Value>, Vec<Value>) {
        let function = self.ir();
        let (shape, leaf): (Vec<_>, fn(u8) -> Leaf) = match among {
            Among::Global => (kernel.range.clone(), Leaf::GlobalIndex),
            Among::Group => (kernel.groups.clone(), Leaf::GroupIndex),
            _ => (
                kernel.group.iter().map(|&size| function.int(size.into())).collect(),
                Leaf::LocalIndex,
            ),
        };
        let indices = (0..shape.len() as u8).map(|at| function.leaf(leaf(at))).collect();
        (shape, indices)
    }

    /// [`Leaf::PresentCount`] or [`Leaf::PresentRank`], or what it is when all groups are full.
    pub(super) fn present(&mut self, kernel: &Kernel, leaf: Leaf) -> Value {
        if !kernel.whole_groups {
            return self.ir().leaf(leaf);
        }
        let (shape, indices) = self.coordinates(kernel, Among::Local);
        if leaf == Leaf::PresentCount {
            self.ir().product(&shape)
        } else {
            self.ir().row_major(&indices, &shape)
        }
    }
}
