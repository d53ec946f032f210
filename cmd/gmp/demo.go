package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/observe/demo"
	"github.com/gmp/gmp/internal/observe/view"
)

func newDemoCommand() *cobra.Command {
	var (
		lang   view.Lang
		output string
		list   strings.Builder
	)
	for _, scene := range demo.Scenes {
		fmt.Fprintf(&list, "\n  %-8s %s", scene.Name, view.English.Of(scene.Title))
	}
	cmd := &cobra.Command{
		Use:   "demo SCENE",
		Short: "Play a short scene on the scheduler, and tell it step by step",
		Long: "Play a scene of a few tasks on two processors, on the real scheduler, and tell it step by step\n" +
			"from its trace.\n\nScenes:" + list.String(),
		Example:   "  gmp demo steal\n  gmp demo handoff -o handoff.html --lang zh",
		ValidArgs: demo.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			scene, err := demo.Named(strings.Join(args, " "))
			if err != nil {
				return err
			}
			v, err := scene.Play(lang)
			if err != nil {
				return err
			}
			if output == "" {
				return v.WriteStory(cmd.OutOrStdout())
			}
			return writeOutput(cmd, output, v.WritePage)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write a web page to `file`, in place of the text")
	registerLang(cmd, &lang)
	return cmd
}
