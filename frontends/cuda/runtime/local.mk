# The runtime API of libgpuplex-cudart.
