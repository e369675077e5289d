"""Build times beside dfdx 0.13's, in CPU seconds, from one run.

    python3 benches/build_time.py [--keep DIR] [--beside REVISION]

With --beside, it times two of the examples after an edit: here, as they were at a git revision, and in candle.
With --keep, the scratch crates stay in DIR, and a later run skips the clean builds.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

CORE: Path = Path(__file__).resolve().parent.parent / "tensor-core"
DEPTHS: list[int] = [5, 25, 50]


def cargo_seconds(folder: Path, *command: str) -> float:
    environment = {key: value for key, value in os.environ.items() if not key.startswith("CARGO_TARGET")}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["cargo", *command, "--quiet"], cwd=folder, env=environment, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@dataclass
class Crate:
    folder: Path

    @staticmethod
    def create(folder: Path, dependency: str) -> "Crate":
        (folder / "src").mkdir(parents=True, exist_ok=True)
        package = f'[package]\nname = "{folder.name}"\nedition = "2024"\n'
        (folder / "Cargo.toml").write_text(f"{package}[workspace]\n[dependencies]\n{dependency}\n")
        (folder / "src/main.rs").write_text("fn main() {}\n")
        subprocess.run(["cargo", "fetch", "--quiet"], cwd=folder, check=True)
        return Crate(folder)

    def seconds(self, source: str, *command: str) -> float:
        """The CPU time of `cargo command` with `source` as the program."""
        (self.folder / "src/main.rs").write_text(source)
        return cargo_seconds(self.folder, *command)

    def check(self, source: str) -> float:
        """An incremental check. The release profile shares its macros."""
        incremental = f"profile.release.package.{self.folder.name}.incremental=true"
        return self.seconds(source, "check", "--release", "--config", incremental)


def checks_after_edits(programs: list[tuple[Crate, str]]) -> list[float]:
    """Each program's shortest check after a change inside the model. They take turns."""
    rounds = [[crate.check(source.replace("0.5", f"0.{edit}")) for crate, source in programs] for edit in range(50, 66)]
    return [min(times) for times in zip(*rounds[1:])]


def widths(depth: int) -> list[tuple[int, int]]:
    return [(100 + layer, 101 + layer) for layer in range(depth)]


def our_network(depth: int) -> str:
    layers = "".join(
        f"let x = dense(&x, &Tensor::<f32, shape![{i}, {o}]>::full(0.5), &Tensor::ones());\n" for i, o in widths(depth)
    )
    return f"""use tensor_core::prelude::*;
#[function]
fn dense<const I: usize, const O: usize>(
    x: &Tensor<f32, shape![8, I]>, w: &Tensor<f32, shape![I, O]>, b: &Tensor<f32, shape![O]>,
) -> Tensor<f32, shape![8, O]> {{ (x.matmul(w) + b).relu() }}
fn main() {{ let x = Tensor::<f32, shape![8, 100]>::ones();\n{layers}println!("{{}}", x.sum(..).item()); }}
"""


def dfdx_network(depth: int) -> str:
    layers = "".join(f"let x = dense::<{i}, {o}>(x, cpu.ones() * 0.5, cpu.ones());\n" for i, o in widths(depth))
    return f"""use dfdx::prelude::*;
fn dense<const I: usize, const O: usize>(
    x: Tensor<Rank2<8, I>, f32, Cpu>, w: Tensor<Rank2<I, O>, f32, Cpu>, b: Tensor<Rank1<O>, f32, Cpu>,
) -> Tensor<Rank2<8, O>, f32, Cpu> {{ (x.matmul(w) + b.broadcast::<_, Axis<0>>()).relu() }}
fn main() {{ let cpu = Cpu::default(); let x: Tensor<Rank2<8, 100>, f32, _> = cpu.ones();
{layers}println!("{{}}", x.sum::<Rank0, _>().array()); }}
"""


OUR_HELLO: str = """use tensor_core::prelude::*;
fn main() { let x = tensor![[1.0, 2.0], [3.0, 4.0]]; println!("{:?}", x.matmul(&x).to_vec()); }
"""
DFDX_HELLO: str = """use dfdx::prelude::*;
fn main() { let x = Cpu::default().tensor([[1.0f32, 2.0], [3.0, 4.0]]); println!("{:?}", x.clone().matmul(x).as_vec()); }
"""


def long_function(statements: int) -> str:
    body = "".join(f"let x = (x * {1 + step / 1000} + a).tanh();\n" for step in range(statements))
    return f"""use tensor_core::prelude::*;
type Vector = Tensor<f32, shape![1000]>;
#[function]
fn long(x: Vector, a: &Vector) -> Vector {{\n{body}x }}
fn main() {{ println!("{{}}", long(Tensor::ones(), &Tensor::ones())[0]); }}
"""


def literal(opening: str) -> str:
    rows = ",\n".join(str([(row * 100 + column) / 8 for column in range(100)]) for row in range(100))
    return f"fn main() {{ let x = {opening}[{rows}]; std::hint::black_box(&x); }}\n"


def report(work: str, ours: float, peer: float, name: str = "dfdx") -> None:
    print(f"| {work} | {ours:.3g} | {name} {peer:.3g} | {peer / ours:.2f} |", flush=True)


def measure(root: Path) -> None:
    fresh = not (root / "ours").exists()
    dependency = f'tensor-core = {{ path = "{CORE.as_posix()}" }}'
    ours = Crate.create(root / "ours", dependency)
    dfdx = Crate.create(root / "peer", 'dfdx = "0.13"')
    release = ("build", "--release")
    print("| work | ours | peer | peer / ours |\n|---|---|---|---|")
    hello = ours.seconds(OUR_HELLO, *release), dfdx.seconds(DFDX_HELLO, *release)
    if fresh:
        report("clean release build of a hello-world", *hello)
        lean = Crate.create(root / "lean", f'{dependency[:-1]}, default-features = false, features = ["parallel"] }}')
        report("the same without the `prebuilt` feature", lean.seconds(OUR_HELLO, *release), hello[1])
    for depth in DEPTHS:
        sources = our_network(depth), dfdx_network(depth)
        report(f"release build, {depth} layers", ours.seconds(sources[0], *release), dfdx.seconds(sources[1], *release))
    for depth in DEPTHS:
        programs = [(ours, our_network(depth)), (dfdx, dfdx_network(depth))]
        report(f"check after an edit, {depth} layers", *checks_after_edits(programs))
    tensor, array = (ours.seconds(literal(opening), *release) for opening in ("tensor_core::tensor!", ""))
    report("release build, a literal of 10,000 elements", tensor, array, "plain array")
    print(f"| release build, a function of 200 statements | {ours.seconds(long_function(200), *release):.2f} | | |")


def checkout(revision: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", revision], cwd=CORE.parent, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def rebuild(package: Path, edited: str, *options: str) -> float:
    """The CPU time of a release build after a change to one file."""
    cargo_seconds(package, "build", "--release", *options)
    (package / edited).touch()
    return cargo_seconds(package, "build", "--release", *options)


def measure_examples(root: Path, revision: str) -> None:
    trees = checkout("HEAD", root / "head"), checkout(revision, root / "then")
    candle = Crate.create(root / "candle", 'candle-core = "0.11"\ncandle-nn = "0.11"')
    candle.seconds("fn main() {}", "build", "--release")
    for name, package, edited, options, theirs in [
        ("the convnet example", ".", "examples/convnet.rs", ["--example", "convnet"], "candle_convnet.rs"),
        ("the MiniLM model", "examples/minilm", "src/lib.rs", ["--no-default-features"], "candle_minilm.rs"),
    ]:
        work = f"release build after an edit, {name}"
        ours, then = (rebuild(tree / package, edited, *options) for tree in trees)
        report(work, ours, then, revision)
        report(
            work,
            ours,
            candle.seconds((CORE.parent / "benches/peers/examples" / theirs).read_text(), "build", "--release"),
            "candle",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--beside", metavar="REVISION")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root: Path = arguments.keep or Path(scratch)
        measure(root)
        if arguments.beside:
            measure_examples(root, arguments.beside)


if __name__ == "__main__":
    main()
