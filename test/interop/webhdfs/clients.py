"""What people do with Python's two WebHDFS clients. HOWDAH_WEB_URL names the cluster."""

import os
import pathlib
import tempfile
import unittest
from urllib.parse import urlparse

import fsspec
from hdfs import HdfsError, InsecureClient

URL = os.environ["HOWDAH_WEB_URL"]
CONTENT = os.urandom(9 * 2**20 + 1)
ODD_NAME = "a b+c=d;é%"


class Hdfs(unittest.TestCase):
    client = InsecureClient(URL, user="ann")

    def read(self, path, **options):
        with self.client.read(path, **options) as reader:
            return reader.read()

    def test_streams_appends_and_reads_a_range(self):
        with self.client.write(ODD_NAME) as writer:
            writer.write(CONTENT)
        self.client.write(ODD_NAME, b"end", append=True)
        self.assertTrue(self.read(ODD_NAME) == CONTENT + b"end")
        self.assertEqual(self.read(ODD_NAME, offset=5, length=3), CONTENT[5:8])
        self.assertEqual(self.client.status("/user/ann/" + ODD_NAME)["owner"], "ann")

    def test_uploads_walks_and_downloads_a_tree(self):
        with tempfile.TemporaryDirectory() as directory:
            root = pathlib.Path(directory)
            (root / "up/below").mkdir(parents=True)
            for name in ("one", "below/two"):
                (root / "up" / name).write_text(name)
            self.client.upload("tree", str(root / "up"), n_threads=2)
            self.assertEqual([files for _, _, files in self.client.walk("tree")], [["one"], ["two"]])
            self.client.download("tree", str(root / "down"), n_threads=2)
            self.assertEqual((root / "down/below/two").read_text(), "below/two")
        self.assertTrue(self.client.delete("tree", recursive=True, skip_trash=False))
        self.assertIsNone(self.client.status("tree", strict=False))

    def test_a_refused_upload_says_why(self):
        with self.assertRaises(HdfsError) as caught:
            self.client.write("/not-hers", CONTENT)
        self.assertEqual(caught.exception.exception, "AccessControlException")


class Fsspec(unittest.TestCase):
    fs = fsspec.filesystem("webhdfs", host="localhost", port=urlparse(URL).port, user="bob")

    def test_writes_in_several_buffers_and_seeks(self):
        with self.fs.open("/user/bob/big", "wb", block_size=2**22) as file:
            for start in range(0, len(CONTENT), 2**20):
                file.write(CONTENT[start : start + 2**20])
        self.assertTrue(self.fs.cat("/user/bob/big") == CONTENT)
        with self.fs.open("/user/bob/big") as file:
            file.seek(-4, os.SEEK_END)
            self.assertEqual(file.read(), CONTENT[-4:])

    def test_a_transaction_shows_its_files_at_its_end(self):
        self.fs.mkdir("/user/bob/out")
        with self.fs.transaction:
            self.fs.pipe("/user/bob/out/" + ODD_NAME, b"done")
            self.assertEqual(self.fs.ls("/user/bob/out"), [])
        self.assertEqual(self.fs.glob("/user/bob/out/a*"), ["/user/bob/out/" + ODD_NAME])

    def test_faults_become_pythons_own(self):
        self.assertRaises(FileNotFoundError, self.fs.cat, "/none")
        self.assertRaises(PermissionError, self.fs.mkdir, "/not-his")


unittest.main()
