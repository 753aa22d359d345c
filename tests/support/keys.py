"""Made-up keys. They are assembled here, so that no file of ours has one."""

import random
import string

_RNG = random.Random(0)


def noise(size, alphabet=string.ascii_letters + string.digits):
    return "".join(_RNG.choices(alphabet, k=size))


def pem(kind):
    body = "".join(noise(64) + "\n" for _ in range(5))
    return f"-----BEGIN {kind}-----\n{body}{noise(10)}==\n-----END {kind}-----\n"


KEY = "ghp_" + noise(36)
