// Habits from CUDA, OpenCL and C get this language's spelling.

#define TILE 16 //~ E0107

fn first() {}

__global__ void scale(float* x) { } //~ E0107

fn typed(float x) { } //~ E0107

@workgroup(64)
kernel k(x: f32[n], bins: i32[4]) over (n) {
    __shared__ float tile[64]; //~ E0107
    int i = 0; //~ E0107
    let l = threadIdx.x; //~ E0201
    let b = blockIdx.x * blockDim.x; //~ E0201 E0201
    let g = get_global_id(0); //~ E0201
    __syncthreads(); //~ E0201
    barrier(CLK_LOCAL_MEM_FENCE); //~ E0201
    let wide: double = 1.0; //~ E0201
    x[0] = sqrtf(x[1]); //~ E0201
    x[0] = __expf(x[1]); //~ E0201
    x[0] = fmaxf(x[1], 0.0); //~ E0201
    x[0] = n > 0 ? 1.0 : 0.0; //~ E0107
    x[0] = (float) n; //~ E0107
    x[0] = .5; //~ E0107
    bins[0]++; //~ E0107
    bins[0] = ~bins[1]; //~ E0107
    atomicAdd(bins[0], 1); //~ E0201
    atomic_add(&bins[0], 1); //~ E0107
    for (int j = 0; j < n; j++) { } //~ E0107
    if n = 0 { } //~ E0107
    printf("%d", n); //~ E0107
    @print("%d", n); //~ E0310
    x[i] = tile[l + b + g];
}
