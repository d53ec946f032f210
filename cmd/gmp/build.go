package main

import (
	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/translate"
)

func newBuildCommand() *cobra.Command {
	return goCommand(&cobra.Command{
		Use:   "build [-o FILE] [--group RULE] [go build flags] PACKAGE|FILES",
		Short: "Build an ordinary Go program to run on gmp",
		Long: "Build an ordinary Go program to run on gmp, as go build would. No file is changed.\n" +
			"The program reads GMPPOLICY, GMPMAXPROCS and GMPTRACE when it starts.",
		Example: `  gmp build -o server ./cmd/server
  gmp build --group exports=example.com/app/export/...,weight=1 ./cmd/server
  GMPPOLICY=work-stealing GMPTRACE=server.trace ./server`,
	}, translate.Build, (*translate.Command).Execute)
}
