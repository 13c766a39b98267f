fn main() {
    kcc_build::compile("../blas.k");
}
