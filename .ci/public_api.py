"""Prints a crate's public API, one sorted line an item, from rustdoc's JSON: public_api.py FILE [INNER..].

The inner files are those of the crates whose items the first exports as its own.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]

# The other auto traits, and these compiler-made impls, differ between versions of Rust.
AUTO_TRAITS: set[str] = {"Send", "Sync"}
INNER_CRATES: list[str] = ["tensor_core_kernels", "tensor_core_primitives"]
INTERNAL_TRAITS: set[str] = {"StructuralPartialEq", "TrivialClone"}


def tagged(value: Json | str) -> tuple[str, Any]:
    """The variant and contents of a serialised enum."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def listed(parts: Iterable[str], before: str = "", after: str = "", between: str = ", ") -> str:
    """The parts between their brackets, or nothing if there are none."""
    text = between.join(parts)
    return before + text + after if text else ""


class Signatures:
    """Writes types and generics as Rust, under names that do not depend on how a file imports them."""

    def __init__(self, crate: Json) -> None:
        self.paths: Json = crate["paths"]

    def path(self, path: Json) -> str:
        known = self.paths.get(str(path["id"]))
        segments: list[str] = known["path"] if known else path["path"].split("::")
        foreign = known and known["crate_id"] != 0 and segments[0] not in ("core", "alloc", "std", *INNER_CRATES)
        if foreign or segments[1:2] in (["fmt"], ["io"]) and known and known["crate_id"] != 0:
            return f"{segments[0 if foreign else 1]}::{segments[-1]}{self.arguments(path['args'])}"
        return segments[-1] + self.arguments(path["args"])

    def arguments(self, arguments: Json | None) -> str:
        if not arguments:
            return ""
        kind, inner = tagged(arguments)
        if kind == "parenthesized":
            return f"({', '.join(map(self.type, inner['inputs']))}){self.returns(inner['output'])}"
        parts = [*map(self.term, inner["args"]), *map(self.constraint, inner["constraints"])]
        return listed(parts, "<", ">")

    def term(self, term: Json | str) -> str:
        kind, inner = tagged(term)
        if kind in ("const", "constant"):
            return inner["expr"]
        return self.type(inner) if kind == "type" else inner or "_"

    def constraint(self, constraint: Json) -> str:
        kind, inner = tagged(constraint["binding"])
        name = constraint["name"] + self.arguments(constraint["args"])
        return f"{name} = {self.term(inner)}" if kind == "equality" else name + self.bounds(inner)

    def returns(self, output: Json | None) -> str:
        return f" -> {self.type(output)}" if output else ""

    def type(self, value: Json | str) -> str:
        kind, inner = tagged(value)
        match kind:
            case "resolved_path":
                return self.path(inner)
            case "generic" | "primitive":
                return inner
            case "infer":
                return "_"
            case "tuple":
                return f"({', '.join(map(self.type, inner))}{',' * (len(inner) == 1)})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref":
                lifetime = f"{inner['lifetime']} " if inner["lifetime"] else ""
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "raw_pointer":
                return f"*{'mut' if inner['is_mutable'] else 'const'} {self.type(inner['type'])}"
            case "impl_trait":
                return self.bounds(inner, "impl ")
            case "dyn_trait":
                traits = [self.path(each["trait"]) for each in inner["traits"]]
                return "dyn " + " + ".join(filter(None, [*traits, inner["lifetime"]]))
            case "function_pointer":
                inputs = ", ".join(self.type(each) for _, each in inner["sig"]["inputs"])
                return f"fn({inputs}){self.returns(inner['sig']['output'])}"
            case "qualified_path":
                owner = self.type(inner["self_type"])
                if inner["trait"] and inner["trait"]["path"]:
                    owner = f"<{owner} as {self.path(inner['trait'])}>"
                return f"{owner}::{inner['name']}{self.arguments(inner['args'])}"
        raise ValueError(f"unknown kind of type: {kind}")

    def bound(self, bound: Json) -> str:
        kind, inner = tagged(bound)
        if kind == "trait_bound":
            binder = listed(map(self.parameter, inner["generic_params"]), "for<", "> ")
            return binder + "?" * (inner["modifier"] == "maybe") + self.path(inner["trait"])
        return inner if kind == "outlives" else f"use<{', '.join(tagged(each)[1] for each in inner)}>"

    def bounds(self, bounds: list[Json], before: str = ": ") -> str:
        return listed(map(self.bound, bounds), before, between=" + ")

    def parameter(self, parameter: Json) -> str:
        name, (kind, inner) = parameter["name"], tagged(parameter["kind"])
        if kind == "lifetime":
            return name + listed(inner["outlives"], ": ", between=" + ")
        if kind == "const":
            return f"const {name}: {self.type(inner['type'])}" + listed([inner["default"] or ""], " = ")
        default = f" = {self.type(inner['default'])}" if inner["default"] else ""
        return name + self.bounds(inner["bounds"]) + default

    def parameters(self, generics: Json) -> str:
        named = (each for each in generics["params"] if not tagged(each["kind"])[1].get("is_synthetic"))
        return listed(map(self.parameter, named), "<", ">")

    def predicate(self, predicate: Json) -> str:
        kind, inner = tagged(predicate)
        if kind == "lifetime_predicate":
            return inner["lifetime"] + listed(inner["outlives"], ": ", between=" + ")
        binder = listed(map(self.parameter, inner["generic_params"]), "for<", "> ")
        return binder + self.type(inner["type"]) + self.bounds(inner["bounds"])

    def where(self, generics: Json) -> str:
        return listed(map(self.predicate, generics["where_predicates"]), " where ")

    def function(self, name: str, function: Json) -> str:
        """Arguments' names are left out, since no caller depends on them."""
        header, generics, signature = function["header"], function["generics"], function["sig"]
        inputs = ", ".join(
            self.type(type_).replace("Self", "self") if argument == "self" else self.type(type_)
            for argument, type_ in signature["inputs"]
        )
        return (
            f"{'const ' * header['is_const']}{'unsafe ' * header['is_unsafe']}fn {name}"
            f"{self.parameters(generics)}({inputs}){self.returns(signature['output'])}{self.where(generics)}"
        )


class Listing(Signatures):
    """Each line starts with the public path that it is about, so that sorting groups them."""

    def __init__(self, crate: Json, outer: "Listing | None" = None) -> None:
        super().__init__(crate)
        self.index: Json = crate["index"]
        self.exports: dict[int, list[str]] = defaultdict(list)
        self.foreign: list[str] = []
        self.inner: dict[tuple[str, ...], list[str]] = defaultdict(list)
        if outer:
            for id_, known in self.paths.items():
                if known["crate_id"] == 0 and tuple(known["path"]) in outer.inner:
                    self.exports[int(id_)] = outer.inner[tuple(known["path"])]
        else:
            self.walk(self.item(crate["root"]), "")
        for paths in self.exports.values():
            paths.sort(key=lambda path: (path.startswith("prelude::"), path.count("::"), path))

    def item(self, id_: int) -> Json:
        return self.index[str(id_)]

    def walk(self, module: Json, prefix: str) -> None:
        for item in map(self.item, module["inner"]["module"]["items"]):
            name, use = item["name"], item["inner"].get("use")
            if use and str(use["id"]) not in self.index:
                origin = self.paths.get(str(use["id"]), {"path": [use["source"]]})["path"]
                if origin[0] in INNER_CRATES:
                    self.inner[tuple(origin)].append(prefix + use["name"])
                else:
                    self.foreign.append(f"{prefix}{use['name']}: use {origin[0]}::{origin[-1]}")
                continue
            if use:
                name, item = use["name"], self.item(use["id"])
            if use and use["is_glob"]:
                self.walk(item, prefix)
                continue
            if item["inner"].get("module", {}).get("is_stripped"):
                continue
            self.exports[item["id"]].append(prefix + name)
            if "module" in item["inner"] and not use:
                self.walk(item, f"{prefix}{name}::")

    def describe(self, path: str, item: Json, context: str = "") -> Iterator[str]:
        kind, inner = tagged(item["inner"])
        name, members = path.rpartition("::")[2], []
        generics = inner.get("generics") if isinstance(inner, dict) else None
        head = name + self.parameters(generics) if generics else name
        where = self.where(generics) if generics else ""
        match kind:
            case "module" | "macro" | "proc_macro":
                text = kind
            case "function":
                text = self.function(name, inner) + ";" * (not inner["has_body"])
            case "constant" | "assoc_const" | "static":
                text = f"{kind.removeprefix('assoc_')} {self.type(inner['type'])}"
            case "struct_field":
                text = f"field {self.type(inner)}"
            case "type_alias" | "assoc_type":
                value = f" = {self.type(inner['type'])}" if inner["type"] else ""
                text = f"type {head}{self.bounds(inner.get('bounds', []))}{value}{where}"
            case "trait":
                text, members = f"trait {head}{self.bounds(inner['bounds'])}{where}", inner["items"]
            case "enum":
                text, members = f"enum {head}{where}", inner["variants"]
            case "struct" | "variant":
                _, fields = tagged(inner["kind"])
                named = isinstance(fields, dict)
                members = fields["fields"] if named else fields or []
                private = fields["has_stripped_fields"] if named else None in members
                text = f"{kind} {head}{where}{' { .. }' * private}"
            case _:
                raise ValueError(f"unknown kind of item: {kind}")
        yield f"{path}: {'#[non_exhaustive] ' * ('non_exhaustive' in item['attrs'])}{text}{context}"
        for member in members:
            if member is not None:
                yield from self.describe(f"{path}::{self.item(member)['name']}", self.item(member))

    def owner(self, block: Json) -> str | None:
        """Our type that an impl is for, or else our trait, or else our type among the trait's arguments."""
        trait = block["trait"] or {}
        arguments = (trait.get("args") or {}).get("angle_bracketed", {}).get("args", [])
        types = [block["for"], {"resolved_path": trait}, *(tagged(each)[1] for each in arguments)]
        for each in types:
            if isinstance(each, dict):
                each = each.get("borrowed_ref", {"type": each})["type"]
                if paths := self.exports.get(each.get("resolved_path", {}).get("id")):
                    return paths[0]
        return None

    def implementation(self, block: Json) -> Iterator[str]:
        owner, trait = self.owner(block), block["trait"]
        name = self.path(trait) if trait else ""
        if not owner or block["blanket_impl"] or name in INTERNAL_TRAITS:
            return
        if block["is_synthetic"]:
            if name in AUTO_TRAITS and not block["is_negative"]:
                yield f"{owner}: impl {name}"
            return
        generics, members = block["generics"], list(map(self.item, block["items"]))
        head = f"impl{self.parameters(generics)} {listed([name], after=' for ')}"
        head += self.type(block["for"]) + self.where(generics)
        if trait:
            types = (
                f"{each['name']} = {self.type(each['inner']['assoc_type']['type'])}"
                for each in members
                if "assoc_type" in each["inner"]
            )
            yield f"{owner}: {head}{listed(sorted(types), ' { ', ' }')}"
        else:
            for each in members:
                yield from self.describe(f"{owner}::{each['name']}", each, f" in {head}")

    def lines(self) -> Iterator[str]:
        yield from self.foreign
        for id_, (path, *others) in self.exports.items():
            item = self.item(id_)
            mark = "!" * ("macro" in item["inner"])
            yield from self.describe(path + mark, item)
            yield from (f"{other}{mark}: use {path}{mark}" for other in others)
        for item in self.index.values():
            if item["crate_id"] == 0 and "impl" in item["inner"]:
                yield from self.implementation(item["inner"]["impl"])


def main() -> None:
    outer, lines = None, set()
    for name in sys.argv[1:]:
        with open(name, encoding="utf-8") as file:
            listing = Listing(json.load(file), outer)
        outer = outer or listing
        lines.update(listing.lines())
    print(*sorted(lines, key=lambda line: line.split(": ", 1)), sep="\n")


if __name__ == "__main__":
    main()
