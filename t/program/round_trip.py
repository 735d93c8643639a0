"""Passes arrays of every type, in every form that NumPy writes, through `gpuplex run`."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np

TYPES = [
    ("f16", "f2"),
    ("bf16", "u2"),
    ("bf16", "V2"),
    ("f32", "f4"),
    ("f64", "f8"),
    ("i8", "i1"),
    ("u8", "u1"),
    ("i32", "i4"),
    ("u32", "u4"),
    ("i64", "i8"),
]
SHAPES = [(), (5,), (0, 3), (3, 1, 4, 2)]

random = np.random.default_rng(2)
arguments, body, words, wanted = [], [], [], []
forms = itertools.product(TYPES, SHAPES, "<>", "CF")
for i, ((name, code), shape, byte_order, order) in enumerate(forms):
    native = np.dtype(code)
    data = random.bytes(int(np.prod(shape)) * native.itemsize)
    array = np.frombuffer(data, native).reshape(shape)
    stored = array.astype(native.newbyteorder(byte_order), order=order)
    with open(f"in{i}.npy", "wb") as file:
        np.lib.format.write_array(file, stored, version=(1 + i % 3, 0))
    declared = f"{name}[{','.join(map(str, shape))}]"
    arguments.append(f"in x{i}: {declared}, out y{i}: {declared}")
    body.append(f"copy y{i} = x{i}")
    words += [f"x{i}=in{i}.npy", f"y{i}=out{i}.npy"]
    wanted.append((np.dtype("V2") if name == "bf16" else native, shape, data))

Path("copy.gpx").write_text("entry e(" + ",\n".join(arguments) + ") {\n" + "\n".join(body) + "\n}")
subprocess.run([sys.argv[1], "run", "copy.gpx", *words], check=True)
for i, want in enumerate(wanted):
    got = np.load(f"out{i}.npy")
    assert (got.dtype, got.shape, got.tobytes()) == want, (arguments[i], got, want)
print(len(wanted), "arrays came back the same")
