//! The arguments of a call, drawn from its seed, in the forms that each way of running it needs.

use std::collections::HashMap;

use fastrand::Rng;
use kcc::interpret::Argument;
use kcc::ir::*;
use kcc::runner::arguments::scalar_values;

use super::generate::Call;

/// An array repeats this many elements: a prime, so that no usual stride meets equal values.
const PERIOD: usize = 67;

/// `runner.c` has the same.
pub const DIGEST_FACTOR: u64 = 0x100_0000_01B3;

pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte.into()).wrapping_mul(DIGEST_FACTOR))
}

pub enum Input {
    Scalars(Vec<Const>),
    Array {
        shape: Vec<u64>,
        /// The scalars of each element that the array repeats.
        pattern: Vec<Vec<Const>>,
        /// How many elements lie between the start of a page and the array. Without a number, the
        /// array ends with a page.
        skipped: Option<u64>,
    },
}

pub fn draw(function: &Function, export: &Export, call: &Call) -> Vec<Input> {
    // Each parameter has a generator of its own, so that it keeps its values when others go.
    let random = |param: &Param| Rng::with_seed(call.seed ^ digest(param.name.as_bytes()));
    let element = |param: &Param, random: &mut Rng| -> Vec<Const> {
        param.ty.leaves().into_iter().map(|(ty, _)| scalar(ty, random)).collect()
    };
    let scalars = |param: &Param| match call.sizes.iter().find(|(name, _)| *name == param.name) {
        Some(&(_, size)) => vec![Const::int(Type::I64, size.into())],
        None => element(param, &mut random(param)),
    };
    let known: HashMap<_, _> = export
        .params
        .iter()
        .flat_map(|param| scalar_values(param).iter().zip(scalars(param)))
        .collect();
    let size = |&size: &Value| {
        let size = eval::expression(function, size, &|value| known.get(&value).copied());
        size.expect("a shape depends only on parameters").as_int().max(0) as u64
    };
    let input = |param: &Param| {
        let ParamKind::Array(buffer) = param.kind else { return Input::Scalars(scalars(param)) };
        let mut random = random(param);
        Input::Array {
            shape: function[buffer].shape.iter().map(size).collect(),
            pattern: (0..PERIOD).map(|_| element(param, &mut random)).collect(),
            skipped: match call.seed % 3 {
                0 => Some(0),
                _ => random.bool().then(|| random.u64(..4)),
            },
        }
    };
    export.params.iter().map(input).collect()
}

fn scalar(ty: Type, random: &mut Rng) -> Const {
    if ty.is_float() {
        let special =
            [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e-40, 3e38, 2147483648.0];
        return match random.usize(..200) {
            at @ 0..8 => Const::float(ty, special[at]),
            8..60 => Const::float(ty, random.i32(-8..8).into()),
            _ => Const::float(ty, (random.f64() - 0.5) * 40.0),
        };
    }
    let (least, most) = ty.limits();
    let value = match random.u32(..10) {
        0 => least + random.i128(0..2),
        1 => most - random.i128(0..2),
        2..5 => random.i128(least..=most),
        _ => random.i128(least.max(-20)..=most.min(100)),
    };
    Const::int(ty, value)
}

fn hexadecimal(bytes: &[u8]) -> String {
    let pairs: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{} {pairs}", bytes.len())
}

impl Input {
    /// The bytes that an array repeats, and its size in bytes.
    fn contents(ty: &DataType, shape: &[u64], pattern: &[Vec<Const>]) -> (Vec<u8>, u64) {
        let period = pattern.iter().flat_map(|element| ty.encode(element)).collect();
        (period, ty.bytes() * shape.iter().product::<u64>())
    }

    pub fn for_interpreter(&self, ty: &DataType) -> Argument {
        match self {
            Input::Scalars(scalars) => Argument::Scalars(scalars.clone()),
            Input::Array { shape, pattern, .. } => {
                let (period, size) = Input::contents(ty, shape, pattern);
                Argument::Array(period.into_iter().cycle().take(size as usize).collect())
            }
        }
    }

    /// As `runner.c` reads it.
    pub fn for_runner(&self, ty: &DataType) -> String {
        match (self, ty) {
            (Input::Array { shape, pattern, skipped }, _) => {
                let (period, size) = Input::contents(ty, shape, pattern);
                let place = skipped.map_or(-1, |count| (count * ty.bytes()) as i64);
                format!("array {size} {place} {}", hexadecimal(&period))
            }
            (Input::Scalars(scalars), DataType::Struct(_)) => {
                format!("struct {}", hexadecimal(&ty.encode(scalars)))
            }
            (Input::Scalars(scalars), _) => {
                format!("word {:x}", kcc::runner::native::word(scalars[0]))
            }
        }
    }
}
