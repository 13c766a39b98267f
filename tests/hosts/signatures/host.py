import unittest

import numpy as np
import signatures as k

f32, i32, u8 = np.float32, np.int32, np.uint8


class Calls(unittest.TestCase):
    def test_arrays_and_extents(self) -> None:
        y, x = np.array([1, 2], f32), np.array([10, 20], f32)
        x.flags.writeable = False
        k.saxpy(y, x, a=f32(0.5))
        self.assertEqual(y.tolist(), [6, 12])
        k.saxpy(y[:0], x[:0], 1)
        sums = np.zeros(2, i32)
        k.row_sums(sums, np.arange(6, dtype=i32).reshape(2, 3))
        self.assertEqual(sums.tolist(), [3, 12])

    def test_scalars(self) -> None:
        out, values = np.zeros(6), [-128, 65535, 2**63, 1.5, 0.1, True]
        k.scalars(out, *values)
        self.assertEqual(out.tolist(), values)

    def test_structs(self) -> None:
        first, second, value = np.zeros(2, k.Outer), np.zeros(3, k.Outer), (True, (200, 0.25), 1.0)
        k.fill(first, value)
        k.fill(second, first[1])
        self.assertEqual(second.tolist(), [value] * 3)

    def test_complex_numbers(self) -> None:
        z = np.array([1 + 2j, 3j], np.complex64)
        k.shift(z, 0.5 - 1j)
        k.shift(z.view(k.Complex), (1, 0))
        self.assertEqual(z.tolist(), [2.5 + 1j, 1.5 + 2j])
        for wrong in ("c16", ">c8", "f8", [("x", f32), ("y", f32)]):
            with self.subTest(wrong), self.assertRaisesRegex(TypeError, "complex64"):
                k.shift(np.zeros(2, wrong), 1j)

    def test_computed_sizes(self) -> None:
        halves = np.zeros(2, i32)
        k.pairs(halves, np.array([0, 10, 20, 30], i32), np.array([1, 2, 3], i32))
        self.assertEqual(halves.tolist(), [33, 33])
        area, tree = np.zeros(3, u8), np.zeros(4, u8)
        k.mark_last(area, tree, 7, 613_566_757, 66)
        self.assertEqual((area[-1], tree[-1]), (1, 1))
        with self.assertRaisesRegex(ValueError, r"`tree` must have shape \(8,\), not \(4,\)"):
            k.mark_last(area, tree, 1, 3, 3)

    def test_wrong_arrays(self) -> None:
        for y, error, cause in (
            ([0.0] * 4, TypeError, "NumPy array"),
            (np.zeros(4), TypeError, "must hold f32"),
            (np.zeros(4, ">f4"), TypeError, "must hold f32"),
            (np.zeros((4, 1), f32), ValueError, "1-dimensional"),
            (np.zeros(3, f32), ValueError, "`x` must have shape"),
            (np.zeros(8, f32)[::2], ValueError, "contiguous"),
            (np.frombuffer(bytes(16), f32), ValueError, "writable"),
            (np.zeros(17, u8)[1:].view(f32), ValueError, "aligned"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                k.saxpy(y, np.zeros(4, f32), 1.0)
        with self.assertRaisesRegex(ValueError, "row-major"):
            k.row_sums(np.zeros(2, i32), np.zeros((2, 3), i32, order="F"))

    def test_wrong_scalars(self) -> None:
        for values, error in (
            ((128, 0, 0, 0, 0, True), OverflowError),
            ((0, 0, -1, 0, 0, True), OverflowError),
            ((0.5, 0, 0, 0, 0, True), TypeError),
            ((0, 0, 0, "1", 0, True), TypeError),
            ((0, 0, 0, 0, 0, "no"), TypeError),
        ):
            with self.subTest(values), self.assertRaises(error):
                k.scalars(np.zeros(6), *values)

    def test_failures(self) -> None:
        with self.assertRaisesRegex(k.KccError, "^signatures.k:41:") as raised:
            k.gather(np.zeros(1, i32), np.zeros(1, i32), np.ones(1, np.int64))
        self.assertEqual(raised.exception.status, 3)
        y = np.zeros(2, f32)
        with self.assertRaises(k.KccError) as raised:
            k.saxpy(y, y, 1.0)
        self.assertEqual(raised.exception.status, 2)


unittest.main()
