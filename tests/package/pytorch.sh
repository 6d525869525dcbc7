#!/bin/sh
. "${srcdir:?}/tests/support/tap.sh"

in_pytorch() {
    if python3 -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))' 2>/dev/null; then
        check_on_gpu "$1" python3 "$srcdir/tests/package/pytorch.py" "$PWD/.libs" "$2"
    else
        skip "$1" 'python3 has no PyTorch'
    fi
}

in_pytorch 'the first call is inside torch.cuda.graph' graph
in_pytorch 'the first calls come from a Python thread pool' pool
finish
