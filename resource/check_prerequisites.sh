#!/bin/sh
# Prints a Python that the ROS wheels support, or one line that says what is missing.
fail() {
    echo "qqstr_ros needs $1" >&2
    exit 1
}
[ "$(uname -sm)" = "Linux x86_64" ] || fail "x86-64 Linux for the ROS wheels; elsewhere, use 'pip install .' or see docs/robot.md"
for candidate in ${PYTHON:-python$(cat .python-version) python3}; do
    if "$candidate" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))' 2>/dev/null; then
        python=$candidate
        break
    fi
done
[ "$python" ] || fail "Python 3.14, or one from 3.11 on: install it, or name it as in 'make PYTHON=/path/to/python3.14'"
"$python" -c 'import ensurepip' 2>/dev/null || fail "Python's venv module (apt install python3-venv)"
[ -f "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ||
    fail "Python's headers to build its messages (apt install python3-dev)"
command -v "${CC:-cc}" >/dev/null && command -v "${CXX:-c++}" >/dev/null ||
    fail "a C and C++ compiler to build its messages (apt install build-essential)"
echo "$python"
