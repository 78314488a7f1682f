"""corner.py PNG: prints how bright the picture's first pixel is, from 0 to 255."""
import struct
import sys
import zlib

with open(sys.argv[1], "rb") as file:
    rest = file.read()[8:]
pixels = b""
while rest:
    size, kind = struct.unpack(">I4s", rest[:8])
    pixels += rest[8:8 + size] if kind == b"IDAT" else b""
    rest = rest[12 + size:]
# No filter changes the first pixel, which follows the filter's number.
print(sum(zlib.decompress(pixels)[1:4]) // 3)
