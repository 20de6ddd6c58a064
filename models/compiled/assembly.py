"""Writes one function in LLVM's text, and compiles it for this processor."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from llvmlite import binding as llvm

VECTORS = {"F": "float", "I": "i32", "B": "i1", "L": "i64", "A": "ptr"}
"""In an instruction, %F and the like stand for a vector of so many `lanes` of these."""


class Assembly:
    """Call it with an instruction to add that, and get the name of the result."""

    def __init__(self, lanes: int):
        self.lanes = lanes
        self.lines: list[str] = []

    def add(self, line: str) -> None:
        self.lines.append(re.sub(r"%([FIBLA])\b", rf"%\g<1>{self.lanes}", line))

    def __call__(self, instruction: str) -> str:
        result = f"%v{len(self.lines)}"
        self.add(f"{result} = {instruction}")
        return result

    @contextmanager
    def with_lanes(self, lanes: int) -> Iterator[None]:
        before, self.lanes = self.lanes, lanes
        yield
        self.lanes = before

    def address(self, start: str, index: object, stride: object = 1) -> str:
        """In steps of four bytes."""
        offset = index if stride == 1 else self(f"mul i64 {index}, {stride}")
        return self(f"getelementptr float, ptr {start}, i64 {offset}")

    def load(self, address: str, kind: str = "%F") -> str:
        return self(f"load {kind}, ptr {address}, align 4")

    def store(self, value: str, address: str, kind: str = "%F") -> None:
        self.add(f"store {kind} {value}, ptr {address}, align 4")

    def spread(self, value: object, vector: str = "F") -> str:
        """The value in every lane."""
        first = self(f"insertelement %{vector} poison, {VECTORS[vector]} {value}, i32 0")
        return self(f"shufflevector %{vector} {first}, %{vector} poison, %I zeroinitializer")

    def lane_numbers(self, vector: str) -> str:
        return f"<{', '.join(f'{VECTORS[vector]} {lane}' for lane in range(self.lanes))}>"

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

    def branches(self, condition: str) -> Iterator[bool]:
        """What is added for True runs if the condition holds, and what for False otherwise."""
        self.add(f"br i1 {condition}, label {condition}.True, label {condition}.False")
        for holds in True, False:
            self.add(f"{condition[1:]}.{holds}:")
            yield holds
            self.add(f"br label {condition}.done")
        self.add(f"{condition[1:]}.done:")

    def guessed(self, condition: str) -> str:
        """A lone comparison as one or zero, by a branch. The processor guesses the outcome and
        runs on, where it would otherwise wait for it in every step.
        """
        lone = self(f"extractelement %B {condition}, i32 0")
        ways = [f"[splat (float {holds:.1f}), {lone}.{holds}]" for holds in self.branches(lone)]
        return self(f"phi %F {', '.join(ways)}")

    def each(self, length: int, unrolled: int = 1) -> Iterator[int | str]:
        """A loop's counter, or the numbers themselves if there are no more than `unrolled`."""
        if length <= unrolled:
            yield from range(length)
        else:
            with self.loop(0, length) as i:
                yield i

    def compile(self, pointers: Sequence[str], integers: Sequence[str]) -> MachineCode:
        """The code is already in vectors, so LLVM only picks instructions and registers."""
        arguments = [f"ptr %{name}" for name in pointers] + [f"i64 %{name}" for name in integers]
        body = "\n".join(self.lines)
        body = re.sub(r"%([FIBLA])(\d+)", lambda m: f"<{m[2]} x {VECTORS[m[1]]}>", body)
        module = llvm.parse_assembly(
            f"define void @run({', '.join(arguments)}) {{ {body} ret void }}"
        )
        return MachineCode(_processor().emit_object(module), len(pointers), len(integers))


class MachineCode:
    """`run` takes so many pointers, and then so many integers. It can be pickled."""

    def __init__(self, binary: bytes, pointers: int, integers: int):
        self.source = binary, pointers, integers
        self.engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _processor())
        self.engine.add_object_file(llvm.ObjectFileRef.from_data(binary))
        self.engine.finalize_object()
        signature = [ctypes.c_void_p] * pointers + [ctypes.c_int64] * integers
        self.run = ctypes.CFUNCTYPE(None, *signature)(self.engine.get_function_address("run"))

    def __reduce__(self) -> tuple[type, tuple[bytes, int, int]]:
        return MachineCode, self.source


def _processor() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return llvm.Target.from_default_triple().create_target_machine(*cpu, opt=1, jit=True)


@cache
def vector_lanes() -> int:
    """The float32s in one of this processor's registers."""
    features = llvm.get_host_cpu_features()
    return 16 if features.get("avx512f") else 8 if features.get("avx") else 4
