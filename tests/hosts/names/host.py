import names
import numpy as np
import other

out = np.zeros(1, np.int32)
names.match(out, 16, 32, None_=(1, 2, 4, 8), größe=64, I=128, _at_=256)
assert out[0] == 511
assert names.Error.names == ("class", "type", "größe", "self")
assert names.match.__doc__.split() == [
    "Two",
    "lines,",
    "and",
    "the",
    "first",
    "ends",
    "in",
    "*\\",
    "/",
    '"',
]

points = np.zeros(1, names.Point)
names.min(points, out)
other.shift(points, (3.0,))
assert points.tolist() == [(511, 5)]

names.isinstance(out)
names.pass_()
assert out[0] == 1
