//! NumPy's `.npy` files, to and from the bytes that a kernel sees.

use npyz::{DType, Endianness, NpyHeader, Order, TypeStr, WriteOptions, WriterBuilder};

use super::listed;
use crate::ir::{DataType, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub shape: Vec<u64>,
    /// Little-endian, in row-major order, with structs as C lays them out.
    pub bytes: Vec<u8>,
}

/// One scalar of an element: where it is in the file's record and in ours.
struct Part {
    from: usize,
    to: usize,
    size: usize,
    swapped: bool,
}

/// Reads an array of `element`s. An error completes a sentence that starts with the file's name.
pub fn decode(mut file: &[u8], element: &DataType) -> Result<Array, String> {
    let header = NpyHeader::from_reader(&mut file)
        .map_err(|cause| format!("is not a NumPy array file: {cause}"))?;
    let (dtype, shape) = (header.dtype(), header.shape().to_vec());
    let mut parts = Vec::new();
    let record = find_parts(&dtype, element, 0, 0, &mut parts).and_then(|()| dtype.num_bytes());
    let record = record.ok_or_else(|| {
        let (found, expected) = (dtype_name(&dtype), dtype_name(&dtype_of(element)));
        format!("holds {found}, but `{}` needs {expected}", element.name())
    })?;
    let needed = shape.iter().copied().fold(record as u64, u64::saturating_mul);
    if needed > file.len() as u64 {
        return Err(format!("is cut short: it has {} of {needed} bytes of data", file.len()));
    }

    let size = element.bytes() as usize;
    let mut bytes = vec![0; needed as usize / record.max(1) * size];
    for (position, target) in bytes.chunks_exact_mut(size.max(1)).enumerate() {
        let position = match header.order() {
            Order::C => position,
            Order::Fortran => column_major(position as u64, &shape) as usize,
        };
        for part in &parts {
            let scalar = &mut target[part.to..][..part.size];
            scalar.copy_from_slice(&file[position * record + part.from..][..part.size]);
            if part.swapped {
                scalar.reverse();
            }
        }
    }
    Ok(Array { shape, bytes })
}

pub fn encode(element: &DataType, shape: &[u64], bytes: &[u8]) -> Vec<u8> {
    let options = WriteOptions::new_header_only().dtype(dtype_of(element)).shape(shape);
    let mut file = options.writer(Vec::new()).write_header_only().expect("a Vec takes any bytes");
    file.extend_from_slice(bytes);
    file
}

/// The column-major position of the element at the row-major `position`.
fn column_major(mut position: u64, shape: &[u64]) -> u64 {
    shape.iter().rev().fold(0, |slower, &size| {
        let index = position % size;
        position /= size;
        slower * size + index
    })
}

/// Matches fields by name, whatever their order and padding in the file.
fn find_parts(
    dtype: &DType,
    ty: &DataType,
    from: usize,
    to: usize,
    parts: &mut Vec<Part>,
) -> Option<()> {
    match (dtype, ty) {
        (DType::Plain(found), DataType::Scalar(ty)) => {
            let kind = |of: &TypeStr| (of.type_char(), of.size_field());
            let swapped = found.endianness() == Endianness::Big;
            parts.push(Part { from, to, size: ty.bytes() as usize, swapped });
            (kind(found) == kind(&type_str(*ty))).then_some(())
        }
        (DType::Plain(found), DataType::Struct(_)) if found.type_char().to_str() == "c" => {
            let half = format!("{}f{}", found.endianness().to_str(), found.size_field() / 2);
            let dtype = DType::Plain(half.parse().ok()?);
            let fields =
                ["re", "im"].map(|name| npyz::Field { name: name.into(), dtype: dtype.clone() });
            find_parts(&DType::Record(fields.into()), ty, from, to, parts)
        }
        (DType::Record(found), DataType::Struct(layout)) => {
            let mut start = from;
            let mut missing: Vec<_> = layout.fields.iter().collect();
            for field in found {
                if !field.name.is_empty() {
                    let at = missing.iter().position(|ours| ours.name == field.name)?;
                    let ours = missing.swap_remove(at);
                    find_parts(&field.dtype, &ours.ty, start, to + ours.offset as usize, parts)?;
                }
                start += field.dtype.num_bytes()?;
            }
            missing.is_empty().then_some(())
        }
        _ => None,
    }
}

/// NumPy has no `bf16`, so its bits travel as `uint16`.
fn type_str(ty: Type) -> TypeStr {
    let kind = match ty {
        Type::Bool => 'b',
        Type::F16 | Type::F32 | Type::F64 => 'f',
        _ if ty.is_signed() => 'i',
        _ => 'u',
    };
    let order = if ty.bytes() == 1 { '|' } else { '<' };
    format!("{order}{kind}{}", ty.bytes()).parse().expect("NumPy has this type")
}

fn dtype_of(ty: &DataType) -> DType {
    let layout = match ty {
        DataType::Scalar(ty) => return DType::Plain(type_str(*ty)),
        DataType::Struct(layout) => layout,
    };
    let padding = |bytes: u64| {
        (bytes > 0).then(|| {
            let raw = format!("|V{bytes}").parse().expect("NumPy has raw bytes of any size");
            npyz::Field { name: String::new(), dtype: DType::Plain(raw) }
        })
    };
    let (mut fields, mut end) = (Vec::new(), 0);
    for field in &layout.fields {
        fields.extend(padding(field.offset - end));
        fields.push(npyz::Field { name: field.name.clone(), dtype: dtype_of(&field.ty) });
        end = field.offset + field.ty.bytes();
    }
    fields.extend(padding(layout.bytes - end));
    DType::Record(fields)
}

/// As a NumPy user would say it.
fn dtype_name(dtype: &DType) -> String {
    match dtype {
        DType::Plain(plain) => {
            let family = match plain.type_char().to_str() {
                "b" => return "bool".to_owned(),
                "i" => "int",
                "u" => "uint",
                "f" => "float",
                "c" => "complex",
                _ => return dtype.descr(),
            };
            format!("{family}{}", plain.size_field() * 8)
        }
        DType::Array(count, inner) => format!("{}[{count}]", dtype_name(inner)),
        DType::Record(fields) => {
            let named = fields.iter().filter(|field| !field.name.is_empty());
            let named = named.map(|field| format!("{}: {}", field.name, dtype_name(&field.dtype)));
            format!("records of ({})", listed(named))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::ir::{Field, StructLayout};

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
            .concat()
    }

    fn padded_struct() -> DataType {
        let field =
            |name: &str, ty, offset| Field { name: name.into(), ty: DataType::Scalar(ty), offset };
        let fields = vec![field("on", Type::Bool, 0), field("count", Type::U16, 2)];
        DataType::Struct(Arc::new(StructLayout {
            name: "S".into(),
            docs: String::new(),
            bytes: 4,
            align: 2,
            fields,
        }))
    }

    #[test]
    fn fortran_order_and_big_endian_are_undone() {
        let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}";
        let array = decode(
            &file(header, &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6]),
            &DataType::Scalar(Type::I16),
        );
        assert_eq!(
            array,
            Ok(Array { shape: vec![2, 3], bytes: vec![1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0] })
        );
    }

    #[test]
    fn packed_records_get_the_layout_of_c_and_survive_a_round_trip() {
        let header =
            "{'descr': [('count', '>u2'), ('on', '|b1')], 'fortran_order': False, 'shape': (1,)}";
        let array = decode(&file(header, &[1, 2, 1]), &padded_struct()).unwrap();
        assert_eq!(array.bytes, [1, 0, 2, 1]);
        let written = encode(&padded_struct(), &array.shape, &array.bytes);
        assert_eq!(decode(&written, &padded_struct()), Ok(array));
    }

    #[test]
    fn complex_numbers_fill_fields_named_re_and_im() {
        let pair = |ty: Type, names: [&str; 2]| {
            let field = |at: usize| Field {
                name: names[at].into(),
                ty: DataType::Scalar(ty),
                offset: at as u64 * ty.bytes(),
            };
            let (bytes, align, fields) = (2 * ty.bytes(), ty.bytes(), vec![field(0), field(1)]);
            let (name, docs) = ("C".into(), String::new());
            DataType::Struct(Arc::new(StructLayout { name, docs, bytes, align, fields }))
        };
        let header = "{'descr': '>c8', 'fortran_order': False, 'shape': (1,)}";
        let file = file(header, &[1, 2, 3, 4, 5, 6, 7, 8]);
        let array = decode(&file, &pair(Type::F32, ["re", "im"])).unwrap();
        assert_eq!(array.bytes, [4, 3, 2, 1, 8, 7, 6, 5]);
        assert!(decode(&file, &pair(Type::F64, ["re", "im"])).is_err());
        assert!(decode(&file, &pair(Type::F32, ["x", "y"])).is_err());
    }

    #[test]
    fn a_wrong_file_is_told_what_was_expected() {
        let file = file("{'descr': '<f8', 'fortran_order': False, 'shape': (2,)}", &[0; 8]);
        let refusal = |ty| decode(&file, &DataType::Scalar(ty)).unwrap_err();
        assert_eq!(refusal(Type::F32), "holds float64, but `f32` needs float32");
        assert_eq!(refusal(Type::F64), "is cut short: it has 8 of 16 bytes of data");
    }
}
