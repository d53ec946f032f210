// Package cputime asks the kernel how much CPU time the process has used.
package cputime
