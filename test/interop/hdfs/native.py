"""Uses hdfs-native at the URL that it is given, and fails if anything is not as on HDFS."""
import random
import sys

from hdfs_native import Client, WriteOptions

client = Client(sys.argv[1])
data = random.Random(1).randbytes(3 * 2**20 + 77)

with client.create("/native/file", WriteOptions(block_size=2**20)) as file:
    file.write(data[:-1000])
with client.append("/native/file") as file:
    file.write(data[-1000:])
with client.read("/native/file") as file:
    assert file.read() == data
    assert file.read_range(2**20 - 3, 1000) == data[2**20 - 3 :][:1000]

client.rename("/native/file", "/native/moved")
client.set_permission("/native/moved", 0o600)
assert [(entry.path, entry.length, entry.permission) for entry in client.list_status("/native")] == [
    ("/native/moved", len(data), 0o600)
]
try:
    client.create("/native/moved")
    sys.exit("An existing file was replaced")
except FileExistsError:
    pass
assert client.delete("/native", recursive=True)
