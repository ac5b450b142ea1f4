// Package libctest holds a mesh's C library to the machine's own. One C file describes seeded calls and their results,
// and must print the same lines whether it is built with glibc or run as a mesh. It has only tests.
package libctest
