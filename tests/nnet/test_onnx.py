"""ONNX's own conformance cases, the graphs that exporters write, and what must be refused."""

import math
import random
import re
import unittest
from pathlib import Path

from nnet.formats import (
    BATCH,
    DOUBLE,
    FLOAT16,
    INT64,
    Tensor,
    field,
    integers,
    node,
    onnx_model,
    read_tensor_proto,
    value_info,
)
from nnet.harness import Case, csv

CASES = Path("/usr/share/libonnx-testdata/data/node")
SUPPORTED = re.compile(
    r"test_(gemm_.*|matmul_2d|add|add_bcast|sub|sub_bcast|relu|leakyrelu.*|s?elu.*|sigmoid.*|tanh.*"
    r"|softplus.*|(log)?softmax_.*(?<!expanded)|flatten_.*|transpose_.*|constant|identity"
    r"|reshape_(negative_dim|one_dim|zero_dim)|concat_2d_.*|unsqueeze_two_axes|squeeze)"
)
SECOND_INPUTS = {
    "gemm": ["b", "c"],
    "matmul": ["b"],
    "add": ["y"],
    "sub": ["y"],
    "reshape": ["shape"],
    "unsqueeze": ["axes"],
    "squeeze": ["axes"],
}


class Conformance(Case):
    def check(self, case):
        *inputs, output = sorted((case / "test_data_set_0").iterdir())
        operator = case.name.split("_")[1]
        if operator == "concat":  # two inputs that lie side by side, or end to end
            a, b = (list(read_tensor_proto(path.read_bytes()).values) for path in inputs)
            by_row = case.name.endswith(("axis_1", "axis_negative_1"))
            rows = [a[:2] + b[:2], a[2:] + b[2:]] if by_row else [a + b]
            inputs = [self.write("x.csv", csv(rows))]
        names = SECOND_INPUTS.get(operator, [])
        bindings = [
            f"--tensor={name}={path}" for name, path in zip(names, inputs[1:], strict=False)
        ]
        found = self.infer(case / "model.onnx", *inputs[:1], *bindings)
        expected = read_tensor_proto(output.read_bytes())
        self.assert_close([[cell for row in found for cell in row]], [expected.values])
        # Flatten makes several rows of one image, and those are printed as one.
        if len(expected.shape) == 2 and operator != "flatten":
            self.assertEqual(len(found), expected.shape[0])

    def test_float_cases(self):
        cases = [case for case in sorted(CASES.iterdir()) if SUPPORTED.fullmatch(case.name)]
        self.assertGreater(len(cases), 65)
        for case in cases:
            with self.subTest(case.name):
                self.check(case)

    def test_pytorchs_exports(self):
        for name in "Linear", "Linear_no_bias", "ReLU", "Sigmoid", "Softmax", "Tanh":
            with self.subTest(name):
                self.check(CASES.parent / f"pytorch-converted/test_{name}")


RNG = random.Random(1)


def numbers(count):
    return [RNG.randint(-64, 64) / 64 for _ in range(count)]  # exact in every type


ROWS = [numbers(4) for _ in range(5)]
W, B, V, C = numbers(12), numbers(3), numbers(6), numbers(2)
WEIGHTS = {"w": Tensor([3, 4], W), "b": Tensor([3], B), "v": Tensor([2, 3], V), "c": Tensor([2], C)}
X = {"x": [BATCH, 4]}


def affine(weights, bias, row):
    return [
        b + sum(w * x for w, x in zip(weights[i * len(row) :], row, strict=False))
        for i, b in enumerate(bias)
    ]


def relu(row):
    return [max(x, 0) for x in row]


def softmax(row):
    return [math.exp(x) / sum(map(math.exp, row)) for x in row]


def perceptron(row):
    return affine(V, C, relu(affine(W, B, row)))


def layers(source="x", result="y"):
    return [
        node("Gemm", f"{source} w b", "z", transB=1),
        node("Relu", "z", "h"),
        node("Gemm", "h v c", result, transB=1),
    ]


class Exporters(Case):
    def check(self, model, function):
        found = self.infer(self.write("m.onnx", model), self.write("x.csv", csv(ROWS)))
        self.assert_close(found, [function(row) for row in ROWS])

    def test_any_declared_batch_size_takes_any_number_of_rows(self):
        for batch in BATCH, 1, 3:
            self.check(onnx_model(layers(), {"x": [batch, 4]}, WEIGHTS), perceptron)

    def test_pytorch_flattens_images_by_their_computed_shape(self):
        view = [
            node("Shape", "x", "sizes"),
            node("Constant", "", "zero", value=Tensor([], [0], INT64)),
            node("Gather", "sizes zero", "batch"),
            node("Unsqueeze", "batch", "first", axes=[0]),
            node("Constant", "", "rest", value=integers(-1)),
            node("Concat", "first rest", "shape", axis=0),
            node("Reshape", "x shape", "flat"),
        ]
        image = {"x": [BATCH, 1, 2, 2]}
        self.check(onnx_model(view + layers("flat"), image, WEIGHTS, opset=11), perceptron)
        fixed = [node("Reshape", "x shape", "flat"), *layers("flat")]
        constants = {**WEIGHTS, "shape": integers(8, 4)}
        self.check(onnx_model(fixed, {"x": [8, 2, 2]}, constants), perceptron)

    def test_pytorch_transposes_weights_and_takes_a_lone_vector(self):
        nodes = [node("Transpose", "w", "t"), node("MatMul", "x t", "z"), node("Add", "b z", "y")]
        self.check(onnx_model(nodes, {"x": [4]}, WEIGHTS), lambda row: affine(W, B, row))

    def test_weights_on_the_left(self):
        nodes = [node("Gemm", "w x", "z", transB=1), node("Transpose", "z", "y")]
        self.check(onnx_model(nodes, X, WEIGHTS), lambda row: affine(W, [0] * 3, row))

    def test_weights_of_other_types_and_in_another_file(self):
        outside = Tensor([3, 4], W, location="m.onnx.data")
        self.write("m.onnx.data", outside.data())
        constants = {
            **WEIGHTS,
            "w": outside,
            "v": Tensor([2, 3], V, FLOAT16),
            "b": Tensor([3], B, DOUBLE),
        }
        self.check(onnx_model(layers(), X, constants), perceptron)

    def test_scikit_learn_scales_and_adds_labels(self):
        nodes = [
            node("ai.onnx.ml.Scaler", "x", "scaled", offset=[0.5] * 4, scale=[2.0]),
            node("Cast", "scaled", "cast", to=1),
            *layers("cast", "scores"),
            node("Softmax", "scores", "p"),
            node("ArgMax", "p", "label", axis=1),
            node("ai.onnx.ml.ZipMap", "p", "y"),
        ]
        outputs = [value_info("label", [BATCH], INT64), field(1, "y")]
        self.check(
            onnx_model(nodes, X, WEIGHTS, outputs),
            lambda row: softmax(perceptron([2 * x - 1 for x in row])),
        )

    def test_scikit_learn_gives_both_chances_of_two_classes(self):
        nodes = [
            node("Sigmoid", "x", "p"),
            node("Sub", "one p", "q"),
            node("Concat", "q p", "y", axis=1),
        ]
        self.check(
            onnx_model(nodes, X, {"one": Tensor([], [1])}),
            lambda row: [1 / (1 + math.exp(sign * x)) for sign in (1, -1) for x in row],
        )

    def test_batch_normalization(self):
        nodes = [
            node("Gemm", "x w b", "z", transB=1),
            node("BatchNormalization", "z b b b s", "y", epsilon=1.0),
        ]
        self.check(
            onnx_model(nodes, X, {**WEIGHTS, "s": Tensor([3], [3, 3, 3])}),
            lambda row: [z / 2 * b + b for z, b in zip(affine(W, [0] * 3, row), B, strict=True)],
        )

    def test_a_sum_that_is_read_twice_keeps_its_value(self):
        nodes = [*layers()[:2], node("Add", "z h", "y")]
        self.check(
            onnx_model(nodes, X, WEIGHTS), lambda row: [z + max(z, 0) for z in affine(W, B, row)]
        )

    def test_softmax_between_layers(self):
        first, _, last = layers()
        self.check(
            onnx_model([first, node("Softmax", "z", "h"), last], X, WEIGHTS),
            lambda row: affine(V, C, softmax(affine(W, B, row))),
        )

    def test_several_outputs_lie_side_by_side(self):
        model = onnx_model(layers(), X, WEIGHTS, [field(1, "y"), field(1, "z")])
        self.check(model, lambda row: perceptron(row) + affine(W, B, row))

    def test_pruned_weights(self):
        weights = [0] * 5 + [2] + [0] * 5 + [-1]
        model = onnx_model(
            [node("Gemm", "x w b", "y", transB=1)], X, {**WEIGHTS, "w": Tensor([3, 4], weights)}
        )
        self.check(model, lambda row: affine(weights, B, row))


class Refusals(Case):
    def check(self, cause, model):
        self.assert_refused(f"m.onnx: .*{cause}", "map", self.write("m.onnx", model), "-p", "2")

    def test_unsupported_operators_are_all_named(self):
        nodes = [node("Conv", "x w", "z"), node("com.example.Relu", "z", "y")]
        self.check(r"Conv \(node 1\), com.example.Relu \(node 2\)", onnx_model(nodes, X, WEIGHTS))

    def test_wrong_shapes(self):
        self.check(
            r"Gemm.*\[3, 4\] take 4 values, and are given 5",
            onnx_model(layers(), {"x": [BATCH, 5]}, WEIGHTS),
        )
        self.check(r"Add.*\[1, 4\] and \[3\]", onnx_model([node("Add", "x b", "y")], X, WEIGHTS))
        self.check(
            '"w".*needs 48 bytes', onnx_model(layers(), X, {**WEIGHTS, "w": Tensor([3, 4], V)})
        )

    def test_rows_cannot_mix_unless_their_number_is_fixed(self):
        self.check("Softmax.*mixes", onnx_model([node("Softmax", "x", "y", axis=0)], X, {}))

    def test_weights_that_are_missing_or_not_finite(self):
        self.check('"w" is not', onnx_model(layers(), X, {}))
        self.check(
            "--tensor w=FILE",
            onnx_model(layers()[:1], {**X, "w": [3, 4]}, {"b": WEIGHTS["b"]}, [field(1, "z")]),
        )
        self.check("nan", onnx_model(layers(), X, {**WEIGHTS, "v": Tensor([2, 3], [math.nan] * 6)}))

    def test_data_files_stay_beside_the_model(self):
        for location, cause in ("../w", "must lie in"), ("gone", "gone: No such file"):
            outside = Tensor([3, 4], W, location=location)
            self.check(cause, onnx_model(layers(), X, {**WEIGHTS, "w": outside}))

    def test_truncated_files(self):
        model = onnx_model(layers(), X, WEIGHTS)
        for length in 2, 50, len(model) - 4, len(model) - 1:
            self.check("truncated", model[:length])


if __name__ == "__main__":
    unittest.main()
