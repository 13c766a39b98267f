@workgroup(0) kernel empty(n: i64) over (n) { } //~ E0503
@workgroup(32, 33) kernel wide(n: i64) over (n, n) { } //~ E0503
@workgroup(8) kernel ranks(n: i64) over (n, n) { } //~ E0503
@workgroup(n) kernel dynamic(n: i64) over (n) { } //~ E0405
kernel four(n: i64) over (n, n, n, n) { } //~ E0503
kernel loaded(@const sizes: i64[1]) over (sizes[0]) { } //~ E0503
kernel counted(n: i64) over groups(n) { } //~ E0501
kernel indexed(n: i64) over (@index(global)) { } //~ E0502

@workgroup(8) fn grouped() { } //~ E0504
@fuse kernel fused() over (1) { } //~ E0504
@inbounds @inbounds fn twice() { } //~ E0504
@test pipeline tested(n: i64) { } //~ E0504

fn lane() -> i64 { return @index(lane); } //~ E0501

kernel shapeless(out: i64[n]) over (n) {
    out[0] = lane();
    out[0] = @groupsize(); //~ E0501
    out[0] = group_sum(n); //~ E0501
    out[0] = shuffle(1, 0); //~ E0501
    @localmem cells: i64[4] = 0; //~ E0501
    @synchronize; //~ E0501
    forall j in 0..4 { } //~ E0501
}

@workgroup(64)
kernel words(out: i64[n]) over (n) {
    out[0] = @index(locl); //~ E0506
    out[0] = @groupsize(local); //~ E0506
    @synchronize(device); //~ E0506
    @fence(subgroup); //~ E0506
    return 1; //~ E0301
}

fn load(tile: f32[64]) { tile[@index(local)] = 1.0; }

@workgroup(64)
kernel ragged(n: i64) over (n) {
    @localmem bare: f32[64]; //~ E0505
    @localmem lent: f32[2, 64]; //~ E0505
    bare[@index(local)] = 1.0;
    load(lent[1]);
}
