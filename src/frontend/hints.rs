//! What to suggest for a name that is not declared.

use super::ast::Name;
use super::library;
use crate::diagnostic::Diagnostic;

/// Names from CUDA, OpenCL, C and KernelAbstractions, and how this language says the same.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["__syncthreads", "barrier", "work_group_barrier", "synchronize"], "write `@synchronize;`"),
    (&["__syncwarp", "sub_group_barrier"], "write `@synchronize(subgroup);`"),
    (&["__threadfence", "mem_fence"], "write `@fence(device);`"),
    (&["__threadfence_block"], "write `@fence(group);`"),
    (&["threadIdx", "get_local_id"], "write `@index(local)`"),
    (&["blockIdx", "get_group_id"], "write `@index(group)`"),
    (&["get_global_id"], "write `@index(global)`"),
    (&["blockDim", "get_local_size"], "write `@groupsize()`"),
    (&["gridDim", "get_num_groups"], "write `@groups()`"),
    (&["get_global_size"], "write `@ndrange()`"),
    (&["get_sub_group_id"], "write `@index(subgroup)`"),
    (&["get_sub_group_local_id", "laneid"], "write `@index(lane)`"),
    (&["warpSize", "get_sub_group_size"], "a subgroup has 32 items on every target"),
    (&["printf", "print", "println"], "write `@print(\"x = {}\", x);`"),
    (&["assert"], "write `@assert(condition);`"),
    (&["sizeof"], "write `size_of::<T>()`"),
    (&["len", "length", "size"], "name the size in the parameter's type, as in `x: f32[n]`"),
    (&["atomicAdd", "atomic_inc"], "write `atomic_add(a[i], v)`"),
    (&["atomicSub", "atomic_dec"], "write `atomic_sub(a[i], v)`"),
    (&["atomicCAS", "atomic_cmpxchg"], "write `atomic_cas(a[i], expected, new)`"),
    (&["atomicExch", "atomic_xchg"], "write `atomic_exchange(a[i], v)`"),
    (&["fmod", "fmodf"], "write `x % y`"),
];

/// Foreign names that have a direct counterpart.
const RENAMED: &[(&[&str], &str)] = &[
    (&["float", "Float32"], "f32"),
    (&["double", "Float64"], "f64"),
    (&["half", "__half", "Float16"], "f16"),
    (&["int", "int32_t", "Int32"], "i32"),
    (&["uint", "unsigned", "uint32_t", "UInt32"], "u32"),
    (&["long", "int64_t", "size_t", "usize", "isize", "Int", "Int64"], "i64"),
    (&["ulong", "uint64_t", "UInt64"], "u64"),
    (&["uchar", "uint8_t", "UInt8"], "u8"),
    (&["fabs", "fabsf"], "abs"),
    (&["fmin", "fminf"], "min"),
    (&["fmax", "fmaxf"], "max"),
    (&["__popc", "count_ones"], "popcount"),
    (&["__shfl_sync", "sub_group_shuffle"], "shuffle"),
    (&["__shfl_xor_sync"], "shuffle_xor"),
    (&["__shfl_up_sync"], "shuffle_up"),
    (&["__shfl_down_sync"], "shuffle_down"),
    (&["__ballot_sync"], "ballot"),
    (&["INFINITY"], "INF"),
    (&["M_PI"], "PI"),
];

/// The candidate that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Comparing takes the square of the length, and nobody mistypes a longer name by hand.
    const LONGEST: usize = 64;
    let lower = name.to_lowercase();
    let allowed = name.chars().count() / 3;
    (candidates.into_iter())
        .filter(|other| name.len() <= LONGEST && other.len().abs_diff(name.len()) <= allowed)
        .map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other))
        .filter(|&(distance, other)| distance <= allowed && other != name)
        .min()
        .map(|(_, other)| other)
}

/// Offers the closest of `candidates` in place of `name`, if any is close.
pub fn with_closest<'a>(
    error: Diagnostic,
    name: &Name,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    match closest(&name.text, candidates) {
        Some(other) => error.fix(format!("did you mean `{other}`?"), name.span, other),
        None => error,
    }
}

fn look_up(table: &[(&[&str], &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(names, _)| names.contains(&name)).map(|&(_, ours)| ours)
}

/// How to say what `name` says in another language.
pub fn for_foreign_name(name: &str) -> Option<&'static str> {
    look_up(FOREIGN, name)
}

/// Adds the best remedy for the unknown `name`.
pub fn with_remedy<'a>(
    error: Diagnostic,
    name: &Name,
    in_scope: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    let text = name.text.as_str();
    let declares = |file: &library::LibraryFile| file.item_names().any(|item| item == text);
    if text == "_" {
        error.note("`_` discards a value, and cannot be read")
    } else if let Some(advice) = for_foreign_name(text) {
        error.help(advice)
    } else if let Some(ours) = look_up(RENAMED, text) {
        error.fix(format!("here it is called `{ours}`"), name.span, ours)
    } else if let Some(file) = library::modules().find(declares).filter(|_| !text.starts_with('_'))
    {
        error.help(format!("the standard library has it: add `use {};`", file.import_path()))
    } else {
        // C's `sqrtf`, CUDA's `__expf` and OpenCL's `native_sin`.
        let stem = text.trim_start_matches("native_").trim_start_matches("__");
        let stems = [stem, stem.strip_suffix('f').unwrap_or(stem)];
        let in_scope: Vec<_> = in_scope.into_iter().collect();
        match stems
            .into_iter()
            .find(|stem| stem.len() > 2 && *stem != text && in_scope.contains(stem))
        {
            Some(ours) => error.fix(format!("did you mean `{ours}`?"), name.span, ours),
            None => with_closest(error, name, in_scope),
        }
    }
}
