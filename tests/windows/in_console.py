"""Runs a program in a new console, so that the tests need not give up their own.

The program has this one's input and output, and its messages go to the console. Ctrl-C is pressed
once a file named "press" exists. The console's text is kept in "screen" beside that.
"""

import ctypes
import msvcrt
import os
import subprocess
import sys
import time
from ctypes import wintypes
from pathlib import Path

kernel = ctypes.WinDLL("kernel32")
folder, *command = sys.argv[1:]
press, screen = Path(folder, "press"), Path(folder, "screen")

assert kernel.AllocConsole()
console, code_page = os.open("CONOUT$", os.O_RDWR), kernel.GetConsoleOutputCP()
kernel.SetConsoleCtrlHandler(None, False)  # the program would inherit that Ctrl-C is ignored
process = subprocess.Popen(command, stdin=0, stdout=1, stderr=console)
kernel.SetConsoleCtrlHandler(None, True)

status, shown = None, ""
while status is None:
    time.sleep(0.05)
    status = process.poll()
    if press.exists():
        press.unlink()
        kernel.GenerateConsoleCtrlEvent(0, 0)
    text, handle = ctypes.create_unicode_buffer(1000), msvcrt.get_osfhandle(console)
    count = ctypes.byref(wintypes.DWORD())
    kernel.ReadConsoleOutputCharacterW(wintypes.HANDLE(handle), text, 999, 0, count)
    if text.value != shown:
        with screen.open("a", encoding="utf-8") as log:
            log.write(shown := text.value)
assert kernel.GetConsoleOutputCP() == code_page
kernel.ExitProcess(wintypes.UINT(status))
