// Every target prints the same text.

kernel speak(speaker: i64, x: f32) over (100) {
    if @index(global) == speaker {
        @print("item {}: {} {} {}", @index(global), x, u8(200), x > 1.0);
    }
}

//~ PRINTS item 77: 0.25 200 false
//~ PRINTS 100%s "quoted" -9223372036854775808
@test
pipeline kernels_and_hosts() {
    speak(77, 0.25);
    @print("100%s \"quoted\" {}", min_of::<i64>());
}

//~ PRINTS a zero byte is \0 everywhere
@test
pipeline a_zero_byte() {
    @print("a zero byte is \0 everywhere");
}
