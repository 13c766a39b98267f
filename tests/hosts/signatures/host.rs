mod signatures;

use signatures::*;

fn refused(result: Result<(), Error>, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.status, Status::BadArgument);
    assert!(error.to_string().contains(cause), "{error}");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut y = [1.0, 2.0];
    saxpy(&mut y, &[10.0, 20.0], 0.5)?;
    assert_eq!(y, [6.0, 12.0]);
    saxpy(&mut [], &[], 0.5)?;
    refused(saxpy(&mut y, &[1.0], 0.5), "`x` has 1 elements");

    let mut out = [0.0; 6];
    scalars(&mut out, -128, 65535, 1 << 63, 1.5, 0.1, true)?;
    assert_eq!(out, [-128.0, 65535.0, 2f64.powi(63), 1.5, 0.1, 1.0]);
    refused(scalars(&mut out[1..], 0, 0, 0, 0.0, 0.0, false), "`out`");

    let value = Outer { flag: true, inner: Inner { tag: 200, weight: 0.25 }, half: 0x3c00 };
    let mut filled = [Outer::default(); 2];
    fill(&mut filled, &value)?;
    assert_eq!(filled, [value; 2]);

    let mut sums = [0; 2];
    row_sums(&mut sums, &[1, 2, 3, 4, 5, 6], 3)?;
    assert_eq!(sums, [6, 15]);
    refused(row_sums(&mut sums, &[1, 2, 3, 4, 5, 6], 4), "`cells`");
    refused(row_sums(&mut sums, &[], 1 << 63), "`cols` is too large");
    refused(row_sums(&mut [0; 4], &[], 1 << 62), "`cells`");

    let mut halves = [0; 2];
    pairs(&mut halves, &[0, 10, 20, 30], &[1, 2, 3])?;
    assert_eq!(halves, [33, 33]);
    refused(pairs(&mut [0; 1], &[0; 4], &[0; 3]), "`out`");
    refused(pairs(&mut halves, &[0; 3], &[0; 3]), "`starts`");

    let (mut area, mut tree) = ([0; 3], [0; 4]);
    mark_last(&mut area, &mut tree, 7, 613_566_757, 66)?;
    assert_eq!((area, tree), ([0, 0, 1], [0, 0, 0, 1]));
    refused(mark_last(&mut area, &mut tree, 1, 3, 3), "`tree`");
    refused(mark_last(&mut area, &mut tree, -1, 3, 2), "`area`");

    let error = gather(&mut [0], &[5], &[1]).unwrap_err();
    assert_eq!(error.status, Status::OutOfBounds);
    assert!(error.message.starts_with("signatures.k:41:"), "{error}");

    // Were the function safe, this block would be a warning, and so an error.
    unsafe { unchecked_first(&mut sums)? };
    assert_eq!(sums[0], 7);
    Ok(())
}
