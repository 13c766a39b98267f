mod names;
mod other;

fn main() {
    let mut out = [0];
    let error = names::Error_ { class: 1, r#type: 2, größe: 4, self_: 8 };
    names::r#match(&mut out, 16, 32, &error, 64, 128, 256).unwrap();
    assert_eq!(out, [511]);
    names::pass().unwrap();

    let mut points = [other::Point { x: 1, y: 2 }];
    other::shift(&mut points, &other::Error_ { size: 3.0 }).unwrap();
    assert_eq!(points[0].y, 5);
}
