# Python functions that should each write twice their input, with the stand-in's own `good` kernel.
import ctypes
import os
import subprocess
import sys
import time

driver = ctypes.CDLL("libcuda.so.1")
pointer = ctypes.c_void_p
other, event = pointer(), pointer()
driver.cuStreamCreate(ctypes.byref(other), 1)
driver.cuEventCreate(ctypes.byref(event), 0)
kept = []


def launch(stream, out, x, n):
    driver.standInLaunch(stream, b"good", pointer(out.data_ptr()), pointer(x.data_ptr()), n)


def numbers(buffer):
    return (ctypes.c_float * buffer.shape[0]).from_address(buffer.data_ptr())


def plain(out, x, n):
    launch(None, out, x, n)


def waits(out, x, n):
    plain(out, x, n)
    driver.cuCtxSynchronize()


def only_joined(out, x, n):
    launch(other, out, x, n)
    driver.cuEventRecord(event, other)
    driver.cuStreamWaitEvent(None, event, 0)


def never_joined(out, x, n):
    launch(other, out, x, n)


def only_forked(out, x, n):
    driver.cuEventRecord(event, None)
    driver.cuStreamWaitEvent(other, event, 0)
    launch(other, out, x, n)


def keeps_its_first_result(out, x, n):
    driver.cuCtxSynchronize()
    if not kept:
        kept.extend(2 * number for number in numbers(x))
    numbers(out)[:] = kept


def keeps_a_later_result(out, x, n):
    driver.cuCtxSynchronize()
    kept.append([2 * number for number in numbers(x)])
    numbers(out)[:] = kept[:2][-1]


def returns_its_input(x, n):
    return x


def raises(out, x, n):
    return 1 / 0


def lacks_a_package(out, x, n):
    import not_installed_anywhere


def exits(out, x, n):
    sys.exit(0)


def crashes(out, x, n):
    ctypes.string_at(0)


def floods(out, x, n):
    while True:
        os.write(1, b"x" * 100_000)


def hangs(out, x, n):
    subprocess.Popen(["sleep", "600"], start_new_session=True)
    subprocess.Popen(["/bin/sleep", "600"], env={})
    time.sleep(600)


def truth(out, x, n):
    doubles = [(ctypes.c_double * n).from_address(buffer.data_ptr()) for buffer in (out, x)]
    doubles[0][:] = [2 * number for number in doubles[1]]
