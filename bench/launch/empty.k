/// As near to nothing as a kernel gets without being removed.
kernel touch(out: i32[n]) over (n) {
    out[@index(global)] = 1;
}
