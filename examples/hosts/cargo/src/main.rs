mod blas {
    include!(concat!(env!("OUT_DIR"), "/blas.rs"));
}

fn main() -> Result<(), blas::Error> {
    let mut y = [10.0, 20.0, 30.0];
    blas::saxpy(&mut y, &[1.0, 2.0, 3.0], 2.0)?;
    println!("{} {} {}", y[0], y[1], y[2]);
    Ok(())
}
