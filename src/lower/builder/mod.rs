//! One builder for all MLIR: it holds the module, the block being filled and the source location.
//!
//! Its methods take `&self`, so that calls nest as the expressions that they build do.

mod arithmetic;
mod control;
mod memory;
mod symbols;
mod vector;

use std::cell::{Cell, RefCell};

use melior::Context;
use melior::dialect::llvm;
use melior::ir::attribute::{
    ArrayAttribute, DenseI32ArrayAttribute, IntegerAttribute, StringAttribute,
};
use melior::ir::operation::OperationBuilder;
use melior::ir::r#type::IntegerType;
use melior::ir::{
    Attribute, Block, BlockLike, Identifier, Location, Operation, Region, RegionLike, ValueLike,
};

pub use arithmetic::{FloatTest, IntTest};
pub use control::EARLY_RETURN;
pub use memory::{AddressSpace, Aliasing, Ordering, Record};
pub use symbols::{Definition, Global, Linkage};

use crate::ir::Type;

/// An MLIR value. The module owns it, and lives as long as the builder is used.
pub type Val<'c> = melior::ir::Value<'c, 'c>;
/// An MLIR type.
pub type Ty<'c> = melior::ir::Type<'c>;

pub struct Builder<'c> {
    pub context: &'c Context,
    /// The blocks being filled, innermost last. The first is the module's.
    blocks: RefCell<Vec<Block<'c>>>,
    /// The position in `blocks` of the current function's entry.
    entry: Cell<usize>,
    location: Cell<Location<'c>>,
    symbols: RefCell<symbols::Symbols>,
    /// Where constant data lives.
    data_space: AddressSpace,
}

/// An operation that is still being described.
#[must_use]
pub struct Draft<'b, 'c> {
    builder: &'b Builder<'c>,
    operation: OperationBuilder<'c>,
}

/// After a panic, blocks are left open. The inner ones use values of the outer ones, so they must be
/// freed first.
impl Drop for Builder<'_> {
    fn drop(&mut self) {
        while self.blocks.get_mut().pop().is_some() {}
    }
}

impl<'c> Builder<'c> {
    pub fn new(context: &'c Context, data_space: AddressSpace) -> Builder<'c> {
        Builder {
            context,
            blocks: RefCell::new(vec![Block::new(&[])]),
            entry: Cell::new(0),
            location: Cell::new(Location::unknown(context)),
            symbols: RefCell::default(),
            data_space,
        }
    }

    /// Everything that was built, as the body of a module.
    pub fn finish(&self) -> Region<'c> {
        let region = Region::new();
        region.append_block(std::mem::replace(&mut self.blocks.borrow_mut()[0], Block::new(&[])));
        region
    }

    pub fn locate(&self, file: &str, line: usize, column: usize) {
        self.location.set(Location::new(self.context, file, line, column));
    }

    /// MLIR reads `name` only when the draft is complete.
    pub fn op(&self, name: &'static str, operands: &[Val<'c>]) -> Draft<'_, 'c> {
        let operation = OperationBuilder::new(name, self.location.get()).add_operands(operands);
        Draft { builder: self, operation }
    }

    /// A region of one block, which `fill` builds from the block's arguments.
    pub fn region(&self, arguments: &[Ty<'c>], fill: impl FnOnce(&[Val<'c>])) -> Region<'c> {
        let location = self.location.get();
        let block = Block::new(&arguments.iter().map(|&ty| (ty, location)).collect::<Vec<_>>());
        let argument = |position| block.argument(position).expect("the block has it").into();
        let values: Vec<Val> = (0..arguments.len()).map(argument).collect();
        self.blocks.borrow_mut().push(block);
        fill(&values);
        self.location.set(location);
        let region = Region::new();
        region.append_block(self.blocks.borrow_mut().pop().expect("the block was pushed"));
        region
    }

    /// The 16-bit floats are held as their bits, since only conversions look inside them.
    pub fn ty(&self, ty: Type) -> Ty<'c> {
        match ty {
            Type::F32 => Ty::float32(self.context),
            Type::F64 => Ty::float64(self.context),
            _ => self.integer(ty.bits()),
        }
    }

    pub fn integer(&self, bits: u32) -> Ty<'c> {
        IntegerType::new(self.context, bits).into()
    }

    pub fn pointer(&self) -> Ty<'c> {
        self.pointer_to(AddressSpace::Generic)
    }

    pub fn pointer_to(&self, space: AddressSpace) -> Ty<'c> {
        llvm::r#type::pointer(self.context, space as u32)
    }

    pub fn byte_array(&self, length: u64) -> Ty<'c> {
        let length = length.try_into().expect("the limits keep arrays of constant size small");
        llvm::r#type::array(self.integer(8), length)
    }

    pub fn int_attribute(&self, bits: u32, value: i64) -> Attribute<'c> {
        IntegerAttribute::new(self.integer(bits), value).into()
    }

    pub fn text_attribute(&self, text: &str) -> Attribute<'c> {
        StringAttribute::new(self.context, text).into()
    }

    pub fn list_attribute(&self, items: &[Attribute<'c>]) -> Attribute<'c> {
        ArrayAttribute::new(self.context, items).into()
    }

    /// A dialect's own attribute. Melior has no other way to make most of them.
    pub fn dialect_attribute(&self, spelling: &str) -> Attribute<'c> {
        Attribute::parse(self.context, spelling).expect("the dialect has this attribute")
    }
}

pub fn types_of<'c>(values: &[Val<'c>]) -> Vec<Ty<'c>> {
    values.iter().map(ValueLike::r#type).collect()
}

impl<'c> Draft<'_, 'c> {
    pub fn with(mut self, name: &str, attribute: impl Into<Attribute<'c>>) -> Self {
        let name = Identifier::new(self.builder.context, name);
        self.operation = self.operation.add_attributes(&[(name, attribute.into())]);
        self
    }

    pub fn with_all(self, attributes: &[(&str, Attribute<'c>)]) -> Self {
        attributes.iter().fold(self, |draft, &(name, attribute)| draft.with(name, attribute))
    }

    pub fn with_flag(self, name: &str) -> Self {
        let unit = Attribute::unit(self.builder.context);
        self.with(name, unit)
    }

    pub fn with_int(self, name: &str, bits: u32, value: i64) -> Self {
        let attribute = self.builder.int_attribute(bits, value);
        self.with(name, attribute)
    }

    pub fn with_ints(self, name: &str, values: &[i32]) -> Self {
        let attribute = DenseI32ArrayAttribute::new(self.builder.context, values);
        self.with(name, attribute)
    }

    pub fn with_text(self, name: &str, text: &str) -> Self {
        let attribute = self.builder.text_attribute(text);
        self.with(name, attribute)
    }

    pub fn region(mut self, region: Region<'c>) -> Self {
        self.operation = self.operation.add_regions([region]);
        self
    }

    /// The operation, in no block.
    pub fn detached(self, results: &[Ty<'c>]) -> Operation<'c> {
        self.operation.add_results(results).build().expect("no type is left to infer")
    }

    /// Appends the operation to the current block.
    pub fn results(self, types: &[Ty<'c>]) -> Vec<Val<'c>> {
        let blocks = self.builder.blocks.borrow();
        let block = blocks.last().expect("the module's block stays");
        let operation = block.append_operation(self.detached(types));
        (0..types.len())
            .map(|at| operation.result(at).expect("it has this result").into())
            .collect()
    }

    pub fn result(self, ty: Ty<'c>) -> Val<'c> {
        self.results(&[ty])[0]
    }

    pub fn done(self) {
        self.results(&[]);
    }

    /// Appends the operation to the module.
    pub fn define(self) {
        let blocks = self.builder.blocks.borrow();
        blocks[0].append_operation(self.detached(&[]));
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    use super::*;

    /// Blocks freed in the wrong order corrupt the heap, which the next rounds notice.
    #[test]
    fn a_panic_inside_a_region_unwinds_cleanly() {
        let context = Context::new();
        context.set_allow_unregistered_dialects(true);
        for round in 0..100 {
            let build = || {
                let b = Builder::new(&context, AddressSpace::Generic);
                let outer = b.op("some.value", &[]).result(b.integer(1));
                b.region(&[], |_| {
                    b.op("some.use", &[outer]).done();
                    resume_unwind(Box::new(round))
                });
            };
            let payload = catch_unwind(AssertUnwindSafe(build)).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&round));
        }
    }
}
