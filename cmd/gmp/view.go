package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/observe/view"
)

type viewFlags struct {
	view              view.View
	output            string
	perfetto, summary bool
}

func newViewCommand() *cobra.Command {
	var f viewFlags
	cmd := &cobra.Command{
		Use:   "view FILE",
		Short: "Turn a trace into a web page, a summary or a file for Perfetto",
		Long: "Turn a trace into one web page that needs no network, a summary, or a file for Perfetto.\n" +
			"Traces come from GMPTRACE=FILE, Runtime.StartTrace, 'gmp test --trace' and 'gmp bench --trace'.\n" +
			"The page of a test opens on its failure.",
		Example: `  GMPTRACE=app.trace ./app && gmp view app.trace
  gmp view app.trace --from 1.5s --to 1.6s -o slow.html
  gmp view app.trace --summary
  gmp view app.trace --perfetto`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("view takes one trace file, and was given %d", len(args))
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to `file`, or - for standard output (default: FILE.html, FILE.json, or - for the summary)")
	flags.BoolVar(&f.perfetto, "perfetto", false, "write Chrome trace JSON, for ui.perfetto.dev")
	flags.BoolVar(&f.summary, "summary", false, "write the summary as text")
	flags.DurationVar(&f.view.Window.From, "from", 0, "leave out what is before this `time` in the trace, such as 250ms")
	flags.DurationVar(&f.view.Window.To, "to", 0, "leave out what is at or after this `time`")
	registerLang(cmd, &f.view.Lang)
	cmd.MarkFlagsMutuallyExclusive("perfetto", "summary")
	return cmd
}

func registerLang(cmd *cobra.Command, lang *view.Lang) {
	cmd.Flags().TextVar(lang, "lang", view.English, "`language`: en or zh")
}

func (f *viewFlags) run(cmd *cobra.Command, args []string) error {
	name, v := args[0], f.view
	in, err := os.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	if isFile(f.output, in) {
		return fmt.Errorf("-o %s would overwrite the trace", f.output)
	}
	v.Trace, err = trace.Open(in)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer v.Trace.Close()
	v.Title = filepath.Base(name)
	if err := v.Check(); err != nil {
		return fmt.Errorf("--from, --to: %w", err)
	}
	if f.summary { // which has the warnings in it
		return writeOutput(cmd, cmp.Or(f.output, "-"), v.WriteSummary)
	}
	for _, warning := range v.Warnings() {
		cmd.PrintErrln(warning)
	}
	if f.perfetto {
		return writeOutput(cmd, cmp.Or(f.output, name+".json"), v.WritePerfetto)
	}
	if shorter, fits := v.Fit(view.MaxPageEvents); !fits {
		return fmt.Errorf("%s has %d events in %v, and a page holds %d\n"+
			"Pick a window, such as --from %v --to %v, or use --summary or --perfetto, which have no limit",
			name, v.Trace.Len, time.Duration(v.Trace.Duration), view.MaxPageEvents, shorter.From, shorter.To)
	}
	return writeOutput(cmd, cmp.Or(f.output, name+".html"), v.WritePage)
}

// isFile reports whether name leads to file.
func isFile(name string, file *os.File) bool {
	named, err := os.Stat(name)
	if err != nil {
		return false
	}
	opened, err := file.Stat()
	return err == nil && os.SameFile(named, opened)
}

// writeOutput writes to the named file and says so, or for "-" to standard output.
func writeOutput(cmd *cobra.Command, name string, write func(io.Writer) error) error {
	if name == "-" {
		return write(cmd.OutOrStdout())
	}
	out, err := os.Create(name)
	if err != nil {
		return err
	}
	if err := errors.Join(write(out), out.Close()); err != nil {
		return err
	}
	cmd.PrintErrln("Wrote", name)
	return nil
}
