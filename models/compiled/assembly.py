"""Writes one function in LLVM's text, and compiles it for this processor."""

import ctypes
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

import numpy as np
from llvmlite import binding as llvm

from .scalars import SOURCES, Number, Scalar

POINTERS = "state X T order out"
INTEGERS = "X.network X.row X.column T.network T.row T.column order.network P N size first last"
"""The function's arguments, which `loops.py` explains."""
VECTORS = {"F": "float", "I": "i32", "B": "i1", "L": "i64", "A": "ptr"}


class Assembly:
    """Call it with an instruction to add that, and get the name of the result."""

    def __init__(self, lanes: int):
        self.lanes = lanes
        self.lines: list[str] = []

    def __call__(self, instruction: str) -> str:
        result = f"%v{len(self.lines)}"
        self.lines.append(f"{result} = {instruction}")
        return result

    def address(self, start: str, offset: object, kind: str = "float") -> str:
        return self(f"getelementptr {kind}, ptr {start}, i64 {offset}")

    def load(self, address: str, kind: str = "%F") -> str:
        return self(f"load {kind}, ptr {address}, align 4")

    def store(self, value: str, address: str, kind: str = "%F") -> None:
        self.lines.append(f"store {kind} {value}, ptr {address}, align 4")

    def spread(self, value: str, vector: str = "F") -> str:
        """The value in every lane."""
        first = self(f"insertelement %{vector} poison, {VECTORS[vector]} {value}, i32 0")
        return self(f"shufflevector %{vector} {first}, %{vector} poison, %I zeroinitializer")

    def counting_from(self, start: str) -> str:
        steps = ", ".join(f"i64 {lane}" for lane in range(self.lanes))
        return self(f"add %L {self.spread(start, 'L')}, <{steps}>")

    def gather(self, start: str, offsets: str, vector: str = "F") -> str:
        places = self(f"getelementptr {VECTORS[vector]}, ptr {start}, %L {offsets}")
        arguments = f"%A align 4 {places}, %B splat (i1 true), %{vector} poison"
        return self(f"call %{vector} @llvm.masked.gather({arguments})")

    @contextmanager
    def loop(self, start: object, stop: object, stride: int = 1) -> Iterator[str]:
        """Over range(start, stop, stride), which must not be empty."""
        i = f"i{len(self.lines)}"
        self.lines.append(f"""br label %{i}.enter
            {i}.enter: br label %{i}.body
            {i}.body: %{i} = phi i64 [{start}, %{i}.enter], [%{i}.next, %{i}.end]""")
        yield f"%{i}"
        self.lines.append(f"""br label %{i}.end
            {i}.end: %{i}.next = add i64 %{i}, {stride}
            %{i}.again = icmp slt i64 %{i}.next, {stop}
            br i1 %{i}.again, label %{i}.body, label %{i}.done
            {i}.done:""")

    def compile(self, optimised: bool) -> Callable[..., None]:
        """The code is already in vectors and unrolled. To be `optimised` takes twice as long."""
        pointers, integers = POINTERS.split(), INTEGERS.split()
        arguments = [f"ptr %{name}" for name in pointers] + [f"i64 %{name}" for name in integers]
        types = [f"%{name} = type <{self.lanes} x {kind}>" for name, kind in VECTORS.items()]
        lines = [*types, f"define void @run({', '.join(arguments)}) {{", *self.lines, "ret void }"]
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        cpu = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        target = llvm.Target.from_default_triple()
        processor = target.create_target_machine(*cpu, opt=int(optimised), jit=True)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly("\n".join(lines)), processor)
        engine.finalize_object()
        signature = [ctypes.c_void_p] * len(pointers) + [ctypes.c_int64] * len(integers)
        function = ctypes.CFUNCTYPE(None, *signature)(engine.get_function_address("run"))
        vars(function)["engine"] = engine  # which owns the machine code
        return function


class Values:
    """Adds the instructions that a scalar needs, each once. `read` fetches one of `SOURCES`."""

    def __init__(self, code: Assembly, read: Callable[[Scalar], str]):
        self.code, self.read = code, read
        self.known: dict[Scalar, str] = {}

    def __call__(self, wanted: Number) -> str:
        if not isinstance(wanted, Scalar):
            return _literal(wanted)
        if wanted not in self.known and wanted.instruction not in SOURCES:
            for scalar in ancestry([wanted], self.known):
                if scalar.instruction not in SOURCES:
                    operands = map(self, scalar.operands)
                    self.known[scalar] = self.code(scalar.instruction.format(*operands))
        # A source is read anew at each use, which spares the registers.
        return self.known.get(wanted) or self.read(wanted)

    def hold(self, source: Scalar) -> None:
        """Read a source now, for all later uses."""
        self.known[source] = self(source)


def ancestry(results: Iterable[Scalar], known: Container[Scalar] = ()) -> list[Scalar]:
    """The results and what they are made of, oldest first, down to the sources and the known."""
    found, waiting = set(), list(results)
    while waiting:
        scalar = waiting.pop()
        if isinstance(scalar, Scalar) and scalar not in found and scalar not in known:
            found.add(scalar)
            waiting += () if scalar.instruction in SOURCES else scalar.operands
    return sorted(found, key=lambda scalar: scalar.birth)


@cache
def vector_lanes() -> int:
    """The float32s in one of this processor's registers."""
    features = llvm.get_host_cpu_features()
    return 16 if features.get("avx512f") else 8 if features.get("avx") else 4


@lru_cache(256, typed=True)
def _literal(number: float) -> str:
    with np.errstate(over="ignore"):
        return f"splat (float 0x{np.float64(np.float32(number)).view(np.uint64):016X})"
