"""Runs a function of tensors, such as a rule's `step`, as native code. It knows no learning rule.

    inspection   can a trace stand for this call?
    symbols      trace it: call it once on stand-ins for the tensors,
    scalars      whose arithmetic records an instruction for each number
    loops        put those instructions into loops over the networks and the patterns,
    assembly     as LLVM's text, and compile that
    kernel       do all this once for each shape, and run the result on real tensors

`models/passes.py` is the only caller, and runs the function as it stands wherever this refuses.
"""
