from ._arrays import Layout

# A job as bytes, how many times to run it, the address of each of the four source planes and its
# step from one time to the next, and the same for the destination.
Task = tuple[bytes, int, tuple[int, ...], tuple[int, ...], int, int]

def convert(context: int, tasks: list[Task], jobs: int, stream: int) -> tuple[int, bytes] | None:
    """Returns the status and the message of a failure."""

def view_buffer(buffer: memoryview) -> tuple[int, Layout]:
    """Returns an address, which is valid for as long as the buffer lives."""

def view_capsule(capsule: object) -> tuple[int, Layout]:
    """The same for a DLPack capsule, which is not consumed."""

def make_capsule(owner: object, address: int, layout: Layout, is_versioned: bool) -> object:
    """Returns a DLPack capsule, whose consumer holds `owner`."""

def callbacks() -> tuple[int, int, int, int]:
    """Returns the addresses of four C functions.

    The first three are a yf_observer's, whose `user` is an _opened.Heard. `notify` appends a kind
    and a message to it. `is_cancelled` runs the handlers of signals, and `progress` calls its
    `report`; both append any exception, and then cancel the call.

    The fourth is the `read` of a yf_bytes, whose `user` is a _files.File. If its `read_at` raises,
    the exception becomes its `failure`, and the result is -EIO."""

def is_reading_a_file() -> bool:
    """Whether this thread is within the last of those."""
