"""caseless_fs.py BACKING MOUNT: shows a folder as APFS would, keeping case and ignoring it.

Runs in Debian's Python, which has fusepy. exFAT has no links or modes, and ntfs-3g ignores case
only by listing every name in lower case.
"""

import os
import sys

from fusepy import FUSE, Operations


class Caseless(Operations):
    use_ns = True

    def __init__(self, backing):
        self.backing = backing

    def __call__(self, operation, path, *arguments):
        return super().__call__(operation, path and self.stored(path), *arguments)

    def stored(self, path):
        found = self.backing
        for name in filter(None, path.split("/")):
            if not os.path.lexists(f"{found}/{name}") and os.path.isdir(found):
                name = next((one for one in os.listdir(found) if one.lower() == name.lower()), name)
            found = f"{found}/{name}"
        return found

    chmod = staticmethod(os.chmod)
    mkdir = staticmethod(os.mkdir)
    readlink = staticmethod(os.readlink)
    rmdir = staticmethod(os.rmdir)
    unlink = staticmethod(os.unlink)
    open = staticmethod(os.open)

    def getattr(self, path, handle=None):
        found = os.lstat(path)
        fields = {f"st_{name}": f"st_{name}" for name in ("mode", "ino", "nlink", "size", "uid")}
        fields |= {f"st_{name}": f"st_{name}_ns" for name in ("atime", "mtime", "ctime")}
        return {field: getattr(found, source) for field, source in fields.items()}

    def readdir(self, path, handle):
        return [(name, self.getattr(f"{path}/{name}"), 0) for name in [".", *os.listdir(path)]]

    def create(self, path, mode):
        return os.open(path, os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def truncate(self, path, length, handle=None):
        os.truncate(path, length)

    def release(self, path, handle):
        os.close(handle)

    def symlink(self, path, target):
        os.symlink(target, path)

    def rename(self, path, destination):
        os.rename(path, self.stored(destination))


if __name__ == "__main__":
    backing, mount = sys.argv[1:]
    # The kernel takes each spelling for a file of its own, so it must remember none.
    forgetful = dict.fromkeys(["entry_timeout", "attr_timeout", "negative_timeout"], 0)
    FUSE(Caseless(backing), mount, nothreads=True, use_ino=True, hard_remove=True, **forgetful)
