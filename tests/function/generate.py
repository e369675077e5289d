"""Writes random_bodies.rs: seeded random function bodies, each compared with its eager form.

Run it from this folder, with no arguments.
"""

import random
from dataclasses import dataclass, field
from pathlib import Path

BODIES: int = 240
# Each keeps its result bounded and smooth, so that rounding differences stay small.
UNARY: list[str] = ["tanh()", "relu()", "abs()", "sigmoid()"]


@dataclass
class Body:
    rng: random.Random
    # Locals of the full shape, and those that broadcast to it.
    full: list[str] = field(default_factory=lambda: ["a", "b"])
    small: list[str] = field(default_factory=lambda: ["r", "c", "k", "v", "0.5"])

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

    def source(self) -> str:
        statements = [self.statement(False) for _ in range(self.rng.randint(1, 3))]
        return " ".join([*statements, f"m + {self.tensor(2)}"])


def main() -> None:
    cases = "".join(f"    case_{seed} {{ {Body(random.Random(seed)).source()} }}\n" for seed in range(BODIES))
    header = "// Written by generate.py.\ncases! {\n    (a, b, m, r, c, w, v, k, n, tick)\n"
    Path(__file__).with_name("random_bodies.rs").write_text(f"{header}{cases}}}\n")


if __name__ == "__main__":
    main()
