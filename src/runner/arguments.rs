//! From the `NAME=VALUE` words of a command line to the arguments of an export.

use std::fs;

use rustc_hash::FxHashMap;

use super::{Error, listed, npy};
use crate::interpret::{Argument, zeroed};
use crate::ir::*;

/// Each has an entry for every parameter. Only arrays have a shape.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    pub arguments: Vec<Argument>,
    pub shapes: Vec<Vec<u64>>,
}

/// Reads the arrays, takes the extents that are not given from their shapes, and starts the
/// writable arrays that are not given at zero.
pub fn bind(
    function: &Function,
    export: &Export,
    given: &[(String, String)],
) -> Result<Bound, Error> {
    let mut binder =
        Binder { function, export, known: FxHashMap::default(), files: FxHashMap::default() };
    for (position, (name, text)) in given.iter().enumerate() {
        if given[..position].iter().any(|(earlier, _)| earlier == name) {
            return Err(Error::Usage(format!("`{name}` is given twice")));
        }
        binder.take(name, text)?;
    }
    binder.infer_extents();
    export.params.iter().try_for_each(|param| binder.require(param))?;
    let (arguments, shapes) =
        export.params.iter().map(|param| binder.argument(param)).collect::<Result<_, _>>()?;
    Ok(Bound { arguments, shapes })
}

struct Binder<'a> {
    function: &'a Function,
    export: &'a Export,
    known: FxHashMap<Value, Const>,
    files: FxHashMap<Buffer, (&'a str, npy::Array)>,
}

impl<'a> Binder<'a> {
    fn take(&mut self, name: &str, text: &'a str) -> Result<(), Error> {
        let Export { params, name: export, .. } = self.export;
        let param = params.iter().find(|param| param.name == name).ok_or_else(|| {
            let names = listed(params.iter().map(|param| format!("`{}`", param.name)));
            let has = if params.is_empty() { "none" } else { &names };
            Error::Usage(format!("`{export}` has no parameter `{name}`; it has {has}"))
        })?;
        if let ParamKind::Array(buffer) = param.kind {
            let array = fs::read(text)
                .map_err(|cause| format!("cannot be read: {cause}"))
                .and_then(|file| npy::decode(&file, &param.ty))
                .map_err(|why| Error::Failed(format!("argument `{name}`: `{text}` {why}")))?;
            self.files.insert(buffer, (text, array));
            return Ok(());
        }
        let (types, words): (_, Vec<_>) = (param.ty.leaves(), text.split(',').collect());
        let scalars =
            types.iter().zip(&words).map(|(&(ty, _), word)| parse_scalar(ty, word.trim()));
        let scalars = scalars.collect::<Option<Vec<_>>>().filter(|_| words.len() == types.len());
        let scalars = scalars.ok_or_else(|| {
            Error::Usage(format!(
                "argument `{name}`: expected {}, found `{text}`",
                self.expectation(param)
            ))
        })?;
        self.known.extend(scalar_values(param).iter().copied().zip(scalars));
        Ok(())
    }

    fn infer_extents(&mut self) {
        for param in &self.export.params {
            let ParamKind::Extent(extent) = param.kind else { continue };
            let size = self.function.arrays.iter().find_map(|buffer| {
                let dimension =
                    self.function[*buffer].shape.iter().position(|&size| size == extent)?;
                Some(self.files.get(buffer)?.1.shape.get(dimension).copied().unwrap_or(1))
            });
            if let Some(size) = size {
                self.known.entry(extent).or_insert(Const::from_bits(Type::I64, size));
            }
        }
    }

    fn require(&self, param: &Param) -> Result<(), Error> {
        let present = match param.kind {
            ParamKind::Array(buffer) => {
                self.files.contains_key(&buffer) || is_writable(self.function, param)
            }
            _ => scalar_values(param).iter().all(|value| self.known.contains_key(value)),
        };
        let (name, export) = (&param.name, &self.export.name);
        present.then_some(()).ok_or_else(|| {
            let expected = self.expectation(param);
            Error::Usage(format!(
                "`{export}` needs the argument `{name}`: add `{name}=` with {expected}"
            ))
        })
    }

    fn expectation(&self, param: &Param) -> String {
        match (&param.kind, &param.ty) {
            (ParamKind::Array(buffer), ty) => {
                let rank = self.function[*buffer].shape.len();
                format!("a .npy file that holds a {rank}-dimensional array of `{}`", ty.name())
            }
            (ParamKind::Extent(_), _) => "a size".to_owned(),
            (_, DataType::Scalar(Type::Bool)) => "`true` or `false`".to_owned(),
            (_, DataType::Scalar(ty)) if ty.is_float() => {
                format!("a number in the range of `{ty}`")
            }
            (_, DataType::Scalar(ty)) => {
                format!("an integer from {} to {} (`{ty}`)", ty.limits().0, ty.limits().1)
            }
            (_, ty) => {
                let fields = listed(ty.leaves().into_iter().map(|(ty, _)| ty));
                format!("the fields of a `{}`, with commas between them ({fields})", ty.name())
            }
        }
    }

    fn size(&self, value: Value) -> Option<Const> {
        eval::expression(self.function, value, &|bound| self.known.get(&bound).copied())
    }

    fn argument(&mut self, param: &Param) -> Result<(Argument, Vec<u64>), Error> {
        let ParamKind::Array(buffer) = param.kind else {
            let scalars = scalar_values(param).iter().map(|value| self.known[value]);
            return Ok((Argument::Scalars(scalars.collect()), Vec::new()));
        };
        let refuse = |why: String| Error::Failed(format!("argument `{}`: {why}", param.name));
        let sizes = self.function[buffer].shape.iter().map(|&size| Some(self.size(size)?.as_int()));
        let sizes: Vec<_> = (sizes.collect::<Option<_>>())
            .ok_or_else(|| refuse("its shape cannot be computed before the call".to_owned()))?;
        let shape: Vec<u64> = (sizes.iter().map(|&size| size.try_into()).collect::<Result<_, _>>())
            .map_err(|_| refuse(format!("its shape, [{}], has a negative size", listed(&sizes))))?;
        let bytes = match self.files.remove(&buffer) {
            Some((_, array)) if array.shape == shape => array.bytes,
            Some((path, array)) => {
                let (expected, found) = (listed(&shape), listed(&array.shape));
                let extents = self.extents_in(buffer);
                return Err(refuse(format!(
                    "expected the shape [{expected}]{extents}, but `{path}` has [{found}]"
                )));
            }
            None => zeroed(shape.iter().copied().fold(param.ty.bytes(), u64::saturating_mul))
                .ok_or_else(|| {
                    refuse(format!("there is no memory for the shape [{}]", listed(&shape)))
                })?,
        };
        Ok((Argument::Array(bytes), shape))
    }

    /// ` (from n = 4, m = 2)`: the parameters that the buffer's shape depends on.
    fn extents_in(&self, buffer: Buffer) -> String {
        let used = self.function.reachable(self.function[buffer].shape.iter().copied());
        let settings =
            listed(self.export.params.iter().filter_map(|param| match scalar_values(param) {
                [value] if used.contains(value) => {
                    Some(format!("{} = {}", param.name, self.known[value].as_int()))
                }
                _ => None,
            }));
        if settings.is_empty() { settings } else { format!(" (from {settings})") }
    }
}

pub fn is_writable(function: &Function, param: &Param) -> bool {
    matches!(param.kind, ParamKind::Array(buffer) if !function[buffer].space.is_read_only())
}

pub fn scalar_values(param: &Param) -> &[Value] {
    match &param.kind {
        ParamKind::Array(_) => &[],
        ParamKind::Scalars(values) => values,
        ParamKind::Extent(value) => std::slice::from_ref(value),
    }
}

fn parse_scalar(ty: Type, word: &str) -> Option<Const> {
    let word = word.replace('_', "");
    if ty == Type::Bool {
        return word.parse().ok().map(Const::bool);
    }
    if ty.is_float() {
        // An `f32` is not read through an `f64`, which would round twice.
        let value =
            if ty == Type::F32 { word.parse::<f32>().ok()?.into() } else { word.parse().ok()? };
        let value = Const::float(ty, value);
        let overflowed =
            value.as_float().is_infinite() && word.contains(|c: char| c.is_ascii_digit());
        return (!overflowed).then_some(value);
    }
    let value = match word.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok()?,
        None => word.parse().ok()?,
    };
    (ty.limits().0..=ty.limits().1).contains(&value).then(|| Const::int(ty, value))
}
