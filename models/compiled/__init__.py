"""Runs a function of tensors, such as a rule's `step`, as native code. It knows no learning rule.

    inspection   can a trace stand for this call?
    symbols      trace it: call it once on stand-ins for the tensors,
    program      which record assignments to arrays,
    scalars      each with the formula of one element
    nests        write each assignment as loops over its elements,
    loops        and those inside loops over the networks and the patterns,
    assembly     in LLVM's text, and compile that
    kernel       do all this once for each shape, and run the result
    storages     on the real tensors' own memory

`models/passes.py` is the only caller, and runs the function as it stands wherever this refuses.
"""
