//! Pointers, loads, stores and atomics.

use melior::ir::attribute::TypeAttribute;
use melior::ir::{Attribute, BlockLike, ValueLike};

use super::{Builder, Draft, Ty, Val};

/// As NVPTX numbers them. A CPU has only the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressSpace {
    Generic = 0,
    Global = 1,
    Shared = 3,
}

/// As the LLVM dialect numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ordering {
    Relaxed = 2,
    Acquire = 4,
    Release = 5,
    AcquireRelease = 6,
}

/// The attributes that tell LLVM what else an access may touch.
pub type Aliasing<'c> = Vec<(&'static str, Attribute<'c>)>;

/// Memory that generated functions share: a row of 8-byte fields, each a number or a pointer.
#[derive(Clone, Copy)]
pub struct Record<'b, 'c> {
    builder: &'b Builder<'c>,
    pub address: Val<'c>,
}

impl<'c> Record<'_, 'c> {
    pub fn field(self, position: usize) -> Val<'c> {
        self.builder.byte_offset(self.address, 8 * position as u64)
    }

    pub fn get(self, position: usize, ty: Ty<'c>) -> Val<'c> {
        self.builder.load(self.field(position), ty)
    }

    pub fn int(self, position: usize) -> Val<'c> {
        self.get(position, self.builder.integer(64))
    }

    pub fn pointer(self, position: usize) -> Val<'c> {
        self.get(position, self.builder.pointer())
    }

    pub fn set(self, position: usize, value: Val<'c>) {
        self.builder.store(self.field(position), value);
    }
}

impl<'c> Builder<'c> {
    pub fn record_at(&self, address: Val<'c>) -> Record<'_, 'c> {
        Record { builder: self, address }
    }

    /// A record on the stack that holds `fields`.
    pub fn record(&self, fields: &[Val<'c>]) -> Record<'_, 'c> {
        let record = self.record_at(self.stack(8 * fields.len().max(1) as u64, 8));
        fields.iter().enumerate().for_each(|(position, &value)| record.set(position, value));
        record
    }

    /// Stack memory, reserved once at the start of the current function.
    pub fn stack(&self, bytes: u64, align: u64) -> Val<'c> {
        self.stack_of(self.byte_array(bytes), align)
    }

    pub fn stack_of(&self, ty: Ty<'c>, align: u64) -> Val<'c> {
        let blocks = self.blocks.borrow();
        let place = |position, draft: Draft<'_, 'c>, ty| -> Val<'c> {
            let operation =
                blocks[self.entry.get()].insert_operation(position, draft.detached(&[ty]));
            operation.result(0).expect("it has a result").into()
        };
        let one =
            place(0, self.op("arith.constant", &[]).with_int("value", 32, 1), self.integer(32));
        let draft = self.op("llvm.alloca", &[one]).with("elem_type", TypeAttribute::new(ty));
        place(1, draft.with_int("alignment", 64, align as i64), self.pointer())
    }

    /// The address of element `index`, a signed integer, or a vector of addresses for a vector.
    pub fn offset(&self, base: Val<'c>, element: Ty<'c>, index: Val<'c>) -> Val<'c> {
        const DYNAMIC: i32 = i32::MIN;
        self.op("llvm.getelementptr", &[base, index])
            .with_ints("rawConstantIndices", &[DYNAMIC])
            .with("elem_type", TypeAttribute::new(element))
            .result(self.shaped_like(index, base.r#type()))
    }

    pub fn byte_offset(&self, base: Val<'c>, bytes: u64) -> Val<'c> {
        if bytes == 0 { base } else { self.offset(base, self.integer(8), self.size(bytes)) }
    }

    pub fn null(&self) -> Val<'c> {
        self.zero(self.pointer())
    }

    pub fn address_bits(&self, pointer: Val<'c>) -> Val<'c> {
        self.cast("llvm.ptrtoint", pointer, self.integer(64))
    }

    pub fn is_pointer(&self, value: Val<'c>) -> bool {
        value.r#type() == self.pointer()
    }

    pub fn is_null(&self, pointer: Val<'c>) -> Val<'c> {
        self.equals(self.address_bits(pointer), 0)
    }

    pub fn is_set(&self, pointer: Val<'c>) -> Val<'c> {
        self.nonzero(self.address_bits(pointer))
    }

    pub fn to_space(&self, pointer: Val<'c>, space: AddressSpace) -> Val<'c> {
        self.cast("llvm.addrspacecast", pointer, self.pointer_to(space))
    }

    pub fn load(&self, address: Val<'c>, ty: Ty<'c>) -> Val<'c> {
        self.op("llvm.load", &[address]).result(ty)
    }

    pub fn store(&self, address: Val<'c>, value: Val<'c>) {
        self.op("llvm.store", &[value, address]).done();
    }

    /// Of a 64-bit integer or a pointer.
    pub fn atomic_load(&self, address: Val<'c>, ty: Ty<'c>, ordering: Ordering) -> Val<'c> {
        self.op("llvm.load", &[address]).aligned(8).ordered(ordering).result(ty)
    }

    pub fn atomic_store(&self, address: Val<'c>, value: Val<'c>, ordering: Ordering) {
        self.op("llvm.store", &[value, address]).aligned(8).ordered(ordering).done();
    }

    /// `operation` is LLVM's name for it. The result is the old value.
    pub fn atomic_update(
        &self,
        operation: &str,
        address: Val<'c>,
        value: Val<'c>,
    ) -> Draft<'_, 'c> {
        const NUMBERED: [&str; 12] = [
            "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd",
        ];
        let number = NUMBERED.iter().position(|&name| name == operation);
        let number = number.expect("LLVM has this atomic operation");
        self.op("llvm.atomicrmw", &[address, value]).with_int("bin_op", 64, number as i64)
    }

    /// Returns the old value, and whether it was `expected` and so has been replaced.
    pub fn compare_exchange(
        &self,
        [address, expected, new]: [Val<'c>; 3],
        ordering: Ordering,
        scope: Option<&str>,
    ) -> (Val<'c>, Val<'c>) {
        let fields = [new.r#type(), self.integer(1)];
        let on_failure = if ordering == Ordering::AcquireRelease {
            Ordering::Acquire
        } else {
            Ordering::Relaxed
        };
        let pair = self
            .op("llvm.cmpxchg", &[address, expected, new])
            .with_int("success_ordering", 64, ordering as i64)
            .with_int("failure_ordering", 64, on_failure as i64)
            .scoped(scope)
            .result(self.struct_of(&fields));
        (self.member(pair, 0, fields[0]), self.member(pair, 1, fields[1]))
    }

    pub fn struct_of(&self, fields: &[Ty<'c>]) -> Ty<'c> {
        melior::dialect::llvm::r#type::r#struct(self.context, fields, false)
    }

    pub fn member(&self, aggregate: Val<'c>, position: i64, ty: Ty<'c>) -> Val<'c> {
        self.op("llvm.extractvalue", &[aggregate])
            .with("position", self.positions(&[position]))
            .result(ty)
    }
}

impl Draft<'_, '_> {
    pub fn aligned(self, bytes: u64) -> Self {
        self.with_int("alignment", 64, bytes as i64)
    }

    pub fn ordered(self, ordering: Ordering) -> Self {
        self.with_int("ordering", 64, ordering as i64)
    }

    /// Names the threads that an atomic operation is atomic among; without a name, all.
    pub fn scoped(self, scope: Option<&str>) -> Self {
        match scope {
            Some(scope) => self.with_text("syncscope", scope),
            None => self,
        }
    }
}
