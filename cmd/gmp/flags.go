package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
)

const (
	formatTable     = "table"
	formatJSON      = "json"
	formatBenchstat = "benchstat"
)

// formatFlag is --format.
type formatFlag struct {
	chosen  string
	allowed []string
}

// register adds the flag to cmd. The first format is the default.
func (f *formatFlag) register(cmd *cobra.Command, allowed ...string) {
	f.chosen, f.allowed = allowed[0], allowed
	cmd.Flags().Var(f, "format", "output: "+strings.Join(allowed, ", "))
}

func (f *formatFlag) String() string { return f.chosen }
func (f *formatFlag) Type() string   { return "format" }

func (f *formatFlag) Set(s string) error {
	if !slices.Contains(f.allowed, s) {
		return fmt.Errorf("want one of %s", strings.Join(f.allowed, ", "))
	}
	f.chosen = s
	return nil
}

func (f *formatFlag) print(w io.Writer, r measure.Report) error {
	if f.chosen == formatJSON {
		return measure.WriteJSON(w, r)
	}
	return measure.WriteTables(w, r)
}

// scaleFlag is --scale. It is zero until set.
type scaleFlag float64

func (f *scaleFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "scale", "multiply sizes by this (default 1, and less on the portable engine)")
}

func (f *scaleFlag) String() string { return fmt.Sprint(float64(*f)) }
func (f *scaleFlag) Type() string   { return "factor" }

func (f *scaleFlag) Set(s string) error {
	scale, err := strconv.ParseFloat(s, 64)
	if err != nil || !(scale > 0) || math.IsInf(scale, 0) {
		return errors.New("want a number above 0")
	}
	*f = scaleFlag(scale)
	return nil
}

// resolve returns the scale to use, and tells the user if that is not the usual one.
func (f *scaleFlag) resolve(cmd *cobra.Command) float64 {
	if *f != 0 {
		return float64(*f)
	}
	scale := measure.DefaultScale()
	if scale != 1 {
		cmd.PrintErrf("The %s engine is much slower, so sizes are scaled by %g. Use --scale 1 for full size.\n", gmp.Engine(), scale)
	}
	return scale
}
