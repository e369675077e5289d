"""Writes random_bodies.rs: seeded random function bodies, each compared with its eager form.

Run it from this folder, with no arguments.
"""

import random
from dataclasses import dataclass, field
from pathlib import Path

BODIES: int = 240
# Further bodies, which write the same products and stored values again and again.
REPEATING: int = 48
# Further bodies again, whose operands are often slices.
SLICING: int = 32
FULL_SLICES: list[str] = ["a.slice(s![::-1])", "b.slice(s![:, ::-1])", "m.slice(s![...])", "w.slice(s![2:-1])"]
SMALL_SLICES: list[str] = ["w.slice(s![n])", "a.slice(s![:, 3:4])", "b.slice(s![-1, None])", "r.slice(s![n + 1])"]
# Each keeps its result bounded and smooth, so that rounding differences stay small.
UNARY: list[str] = ["tanh()", "relu()", "abs()", "sigmoid()"]


@dataclass
class Body:
    rng: random.Random
    # Locals of the full shape, and those that broadcast to it.
    full: list[str] = field(default_factory=lambda: ["a", "b"])
    small: list[str] = field(default_factory=lambda: ["r", "c", "k", "v", "0.5"])
    # Texts to write again. Shadowing and writes may have changed their values by then.
    repeats: list[str] = field(default_factory=list)

    def repeatable(self) -> str:
        operand = self.rng.choice(["a", "a", "b", "b", "m"])
        scaled = f"({operand} * {self.rng.choice([*self.small, 'v', '(n as f32)'])})"
        return self.rng.choice([
            f"{operand}.matmul(w)",
            f"{operand}.matmul(w).tanh()",
            f"{scaled}.matmul(w)",
            f"pass(&{scaled}.tanh(), tick)",
        ])

    def operand(self, depth: int) -> str:
        roll = self.rng.random()
        if roll < 0.4:
            return self.rng.choice(self.small)
        if roll < 0.5:
            return self.rng.choice(["tick.exp()", "(1.0 - k)", "(n as f32)", "(r * 2.0)"])
        if roll < 0.6:
            reduction = self.rng.choice(["max", "mean"])
            return f"{self.tensor(depth - 1)}.{reduction}(axis![-1].keep())"
        return self.tensor(depth)

    def tensor(self, depth: int) -> str:
        if self.repeats and self.rng.random() < 0.5:
            return self.rng.choice(self.repeats)
        roll = self.rng.random()
        if depth <= 0 or roll < 0.15:
            return self.rng.choice(self.full)
        inner = self.tensor(depth - 1)
        if roll < 0.35:
            return f"{inner}.{self.rng.choice(UNARY)}"
        if roll < 0.42:
            return f"{inner}.maximum({self.operand(depth - 1)})"
        if roll < 0.47:
            return f"{inner}.matmul(w)"
        if roll < 0.52:
            return f"b.greater(0.0).select({inner}, {self.operand(depth - 1)})"
        if roll < 0.57:
            return f"pass(&{inner}, tick)"
        return f"({inner} {self.rng.choice('+-*')} {self.operand(depth - 1)})"

    def value(self) -> str:
        """An expression that is a new tensor, never a bare local."""
        return f"{self.tensor(2)} {self.rng.choice('+-*')} {self.operand(1)}"

    def statement(self, nested: bool) -> str:
        roll = self.rng.random()
        if nested or roll < 0.2:
            return self.rng.choice([
                f"m = {self.value()};",
                f"m = (m * {self.operand(1)}).tanh();",
                f"m += {self.tensor(1)};",
                "v.assign_add(0.25);",
                "n = (n * 3 + 1) % 4;",
            ])
        if roll < 0.75:
            value, name = self.value(), self.rng.choice(["x", "y", "z", "a"])
            self.full.append(name)
            return f"let {name} = {value};"
        if roll < 0.83:
            return f"if n > 1 {{ {self.statement(True)} }} else {{ {self.statement(True)} }}"
        if roll < 0.92:
            return f"for _ in 0..2 {{ {self.statement(True)} }}"
        return f"if n == 2 {{ return {self.value()}; }}"

    def source(self, repeating: bool) -> str:
        statements = []
        if repeating:
            self.repeats = [self.repeatable() for _ in range(self.rng.randint(1, 2))]
            write = self.rng.choice(["v.assign_add(0.25);", "let a = a * c;", "n += 1;", "m *= 0.5;"])
            statements = [f"m += {self.repeats[0]};", write, f"m -= {self.repeats[0]} * r;"]
        for _ in range(self.rng.randint(1, 2 if repeating else 3)):
            statements.append(self.statement(False))
        return " ".join([*statements, f"m + {self.tensor(2)}"])


def main() -> None:
    bodies = [Body(random.Random(seed)).source(seed >= BODIES) for seed in range(BODIES + REPEATING)]
    for seed in range(len(bodies), len(bodies) + SLICING):
        body = Body(random.Random(seed))
        body.full += FULL_SLICES
        body.small += SMALL_SLICES * 2
        bodies.append(body.source(False))
    cases = "".join(f"    case_{seed} {{ {body} }}\n" for seed, body in enumerate(bodies))
    header = "// Written by generate.py.\ncases! {\n    (a, b, m, r, c, w, v, k, n, tick)\n"
    Path(__file__).with_name("random_bodies.rs").write_text(f"{header}{cases}}}\n")


if __name__ == "__main__":
    main()
