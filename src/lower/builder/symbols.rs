//! Functions, calls and globals. Each is added to the module the first time that it is needed.

use std::sync::Arc;

use indexmap::IndexSet;
use melior::dialect::llvm;
use melior::ir::attribute::{DenseElementsAttribute, FlatSymbolRefAttribute, TypeAttribute};
use melior::ir::r#type::RankedTensorType;
use melior::ir::{Attribute, Region};
use rustc_hash::FxHashSet;

use super::{AddressSpace, Builder, Draft, Ty, Val, types_of};

#[derive(Default)]
pub(super) struct Symbols {
    defined: FxHashSet<String>,
    strings: IndexSet<String>,
    tables: Vec<Arc<[u8]>>,
}

#[derive(Clone, Copy, Default)]
pub enum Linkage {
    #[default]
    Internal,
    /// Internal, and not even in the symbol table.
    Private,
    External,
    /// Every object has it, and the linker keeps one.
    Shared,
}

/// All of a function but its body.
#[derive(Default)]
pub struct Definition<'a, 'c> {
    pub name: &'a str,
    pub params: &'a [Ty<'c>],
    pub variadic: bool,
    pub linkage: Linkage,
    /// LLVM's function attributes: `cold`, or `key=value`.
    pub traits: &'a [&'a str],
}

pub struct Global<'a> {
    pub name: &'a str,
    pub bytes: u64,
    pub align: u64,
    pub linkage: Linkage,
    pub space: AddressSpace,
}

impl<'c> Builder<'c> {
    /// Whether nobody has yet asked this of `name`.
    pub fn is_new(&self, name: &str) -> bool {
        let defined = &mut self.symbols.borrow_mut().defined;
        !defined.contains(name) && defined.insert(name.to_owned())
    }

    /// The region of a function: `body` may reserve stack memory.
    pub fn function_region(&self, params: &[Ty<'c>], body: impl FnOnce(&[Val<'c>])) -> Region<'c> {
        let outer = self.entry.replace(self.blocks.borrow().len());
        let region = self.region(params, body);
        self.entry.set(outer);
        region
    }

    /// Defines a function, unless it exists. `body` returns its result, if it has one.
    pub fn function(
        &self,
        definition: &Definition<'_, 'c>,
        body: impl FnOnce(&[Val<'c>]) -> Option<Val<'c>>,
    ) {
        if !self.is_new(definition.name) {
            return;
        }
        let mut result = None;
        let region = self.function_region(definition.params, |arguments| {
            let returned = Vec::from_iter(body(arguments));
            result = types_of(&returned).pop();
            self.op("llvm.return", &returned).done();
        });
        let ty = self.function_type(definition.params, result, definition.variadic);
        let traits =
            definition.traits.iter().chain(&["nounwind"]).map(|text| match text.split_once('=') {
                Some((key, value)) => {
                    self.list_attribute(&[key, value].map(|it| self.text_attribute(it)))
                }
                None => self.text_attribute(text),
            });
        self.symbol("llvm.func", definition.name, definition.linkage)
            .with("function_type", ty)
            .with("passthrough", self.list_attribute(&traits.collect::<Vec<_>>()))
            .region(region)
            .define();
    }

    /// The address of a function without a result, which `body` defines unless it exists.
    pub fn function_address(
        &self,
        definition: &Definition<'_, 'c>,
        body: impl FnOnce(&[Val<'c>]),
    ) -> Val<'c> {
        self.function(definition, |params| {
            body(params);
            None
        });
        self.address_of(definition.name, AddressSpace::Generic)
    }

    /// Calls a function that all of the module shares, which `body` defines on the first call.
    pub fn call_helper<const N: usize>(
        &self,
        name: &str,
        arguments: [Val<'c>; N],
        result: Option<Ty<'c>>,
        body: impl FnOnce([Val<'c>; N]) -> Option<Val<'c>>,
    ) -> Vec<Val<'c>> {
        let params = &types_of(&arguments);
        self.function(&Definition { name, params, ..Definition::default() }, |params| {
            body(std::array::from_fn(|position| params[position]))
        });
        self.call(name, &arguments).results(result.as_slice())
    }

    /// A call of a function that the module defines.
    pub fn call(&self, name: &str, arguments: &[Val<'c>]) -> Draft<'_, 'c> {
        self.calling("llvm.call", arguments).with("callee", self.reference(name))
    }

    /// A call of a function with `fixed` parameters before its `...`.
    pub fn call_variadic(
        &self,
        name: &str,
        arguments: &[Val<'c>],
        fixed: usize,
        result: Option<Ty<'c>>,
    ) {
        let ty = self.function_type(&types_of(&arguments[..fixed]), result, true);
        self.declare(name, ty);
        self.call(name, arguments).with("var_callee_type", ty).results(result.as_slice());
    }

    /// Calls a function of the C library, the OpenMP runtime or the driver.
    pub fn call_external(
        &self,
        name: &str,
        arguments: &[Val<'c>],
        result: Option<Ty<'c>>,
    ) -> Vec<Val<'c>> {
        self.declare(name, self.function_type(&types_of(arguments), result, false));
        self.call(name, arguments).results(result.as_slice())
    }

    /// The same, for one that returns an `int`.
    pub fn call_int(&self, name: &str, arguments: &[Val<'c>]) -> Val<'c> {
        self.call_external(name, arguments, Some(self.integer(32)))[0]
    }

    pub fn call_pointer(&self, function: Val<'c>, arguments: &[Val<'c>]) {
        self.calling("llvm.call", &[&[function], arguments].concat()).done();
    }

    pub fn intrinsic(&self, name: &str, arguments: &[Val<'c>]) -> Draft<'_, 'c> {
        self.calling("llvm.call_intrinsic", arguments).with_text("intrin", name)
    }

    /// Inline assembly, which is never moved or dropped.
    pub fn assembly(&self, text: &str, constraints: &str, operands: &[Val<'c>]) -> Draft<'_, 'c> {
        self.pure_assembly(text, constraints, operands).with_flag("has_side_effects")
    }

    pub fn pure_assembly(
        &self,
        text: &str,
        constraints: &str,
        operands: &[Val<'c>],
    ) -> Draft<'_, 'c> {
        self.op("llvm.inline_asm", operands)
            .with_text("asm_string", text)
            .with_text("constraints", constraints)
    }

    /// Has the loader run a function of the module.
    pub fn run_at_load(&self, name: &str) {
        const DEFAULT_PRIORITY: i64 = 65535;
        self.op("llvm.mlir.global_ctors", &[])
            .with("ctors", self.list_attribute(&[self.reference(name).into()]))
            .with("priorities", self.list_attribute(&[self.int_attribute(32, DEFAULT_PRIORITY)]))
            .with("data", self.list_attribute(&[self.dialect_attribute("#llvm.zero")]))
            .define();
    }

    pub fn address_of(&self, name: &str, space: AddressSpace) -> Val<'c> {
        let draft = self.op("llvm.mlir.addressof", &[]).with("global_name", self.reference(name));
        draft.result(self.pointer_to(space))
    }

    /// The address of a global. On first use, `finish` adds what else it needs, such as a value.
    pub fn global(
        &self,
        global: &Global,
        finish: impl for<'b> FnOnce(Draft<'b, 'c>) -> Draft<'b, 'c>,
    ) -> Val<'c> {
        if self.is_new(global.name) {
            finish(self.global_draft(global)).define();
        }
        self.address_of(global.name, global.space)
    }

    pub fn global_draft(&self, global: &Global) -> Draft<'_, 'c> {
        self.symbol("llvm.mlir.global", global.name, global.linkage)
            .with("global_type", TypeAttribute::new(self.byte_array(global.bytes)))
            .with_int("addr_space", 32, global.space as i64)
            .aligned(global.align)
            .region(Region::new())
    }

    /// The address of a variable of the module's own that starts as zeros.
    pub fn variable(&self, name: &str, bytes: u64) -> Val<'c> {
        let global =
            Global { name, bytes, align: 8, linkage: Linkage::Internal, space: self.data_space };
        self.global(&global, |draft| draft.zeroed())
    }

    /// The address of a table of constants.
    pub fn table(&self, contents: &Arc<[u8]>) -> Val<'c> {
        let number = {
            let tables = &mut self.symbols.borrow_mut().tables;
            let is_same = |known: &Arc<[u8]>| Arc::ptr_eq(known, contents) || known == contents;
            tables.iter().position(is_same).unwrap_or_else(|| {
                tables.push(contents.clone());
                tables.len() - 1
            })
        };
        self.constant_bytes(&format!("kcc$data{number}"), contents, 64)
    }

    /// A generic pointer to `text`, as C ends it.
    pub fn c_string(&self, text: &str) -> Val<'c> {
        let number = self.symbols.borrow_mut().strings.insert_full(text.to_owned()).0;
        let address =
            self.constant_bytes(&format!("kcc$text{number}"), &[text.as_bytes(), &[0]].concat(), 1);
        self.to_space(address, AddressSpace::Generic)
    }

    fn constant_bytes(&self, name: &str, contents: &[u8], align: u64) -> Val<'c> {
        let (bytes, space) = (contents.len() as u64, self.data_space);
        let global = Global { name, bytes, align, linkage: Linkage::Private, space };
        self.global(&global, |draft| draft.holding(contents))
    }

    fn declare(&self, name: &str, ty: TypeAttribute<'c>) {
        if self.is_new(name) {
            let draft = self.symbol("llvm.func", name, Linkage::External);
            draft.with("function_type", ty).region(Region::new()).define();
        }
    }

    fn symbol(&self, kind: &'static str, name: &str, linkage: Linkage) -> Draft<'_, 'c> {
        use llvm::attributes::Linkage as Mlir;
        let linkage = match linkage {
            Linkage::Internal => llvm::attributes::linkage(self.context, Mlir::Internal),
            Linkage::Private => llvm::attributes::linkage(self.context, Mlir::Private),
            Linkage::External => llvm::attributes::linkage(self.context, Mlir::External),
            Linkage::Shared => self.dialect_attribute("#llvm.linkage<weak_odr>"),
        };
        self.op(kind, &[]).with_text("sym_name", name).with("linkage", linkage)
    }

    fn calling(&self, kind: &'static str, operands: &[Val<'c>]) -> Draft<'_, 'c> {
        let segments = [operands.len() as i32, 0];
        self.op(kind, operands)
            .with_ints("operandSegmentSizes", &segments)
            .with_ints("op_bundle_sizes", &[])
    }

    fn reference(&self, name: &str) -> FlatSymbolRefAttribute<'c> {
        FlatSymbolRefAttribute::new(self.context, name)
    }

    fn function_type(
        &self,
        params: &[Ty<'c>],
        result: Option<Ty<'c>>,
        variadic: bool,
    ) -> TypeAttribute<'c> {
        let result = result.unwrap_or_else(|| llvm::r#type::void(self.context));
        TypeAttribute::new(llvm::r#type::function(result, params, variadic))
    }
}

impl Draft<'_, '_> {
    /// Makes a global a variable that starts as zeros.
    pub fn zeroed(self) -> Self {
        let zero = self.builder.dialect_attribute("#llvm.zero");
        self.with("value", zero)
    }

    /// Makes a global a constant.
    pub fn holding(self, contents: &[u8]) -> Self {
        let builder = self.builder;
        let value: Attribute = match std::str::from_utf8(contents) {
            Ok(text) => builder.text_attribute(text),
            Err(_) => {
                let ty = RankedTensorType::new(&[contents.len() as u64], builder.integer(8), None);
                DenseElementsAttribute::raw_buffer(ty.into(), contents).into()
            }
        };
        self.with("value", value).with_flag("constant")
    }
}
