// A missing brace or quote costs one error, and later items are still checked.

fn first(a: i64) -> i64 {
    if a > 0 { //~ E0103
        return 1;
    return 0;
}

fn second() {
    @print("no end); //~ E0103
}

fn third() -> i64 { return first(missing); } //~ E0201

/* /* nested */ //~ E0103
