package measure

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A Child is a process that answers questions, in JSON over its standard streams.
type Child[Question, Answer any] struct {
	cmd       *exec.Cmd
	questions io.WriteCloser
	answers   *json.Decoder
}

// StartChild starts this executable again, with env added to its environment.
// The arguments must make it call AnswerEach.
func StartChild[Question, Answer any](args []string, env ...string) (*Child[Question, Answer], error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), env...)
	questions, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = os.Stderr
	return &Child[Question, Answer]{cmd, questions, json.NewDecoder(answers)}, cmd.Start()
}

// Ask waits for the answer.
func (c *Child[Question, Answer]) Ask(q Question) (a Answer, err error) {
	if err = json.NewEncoder(c.questions).Encode(q); err == nil {
		err = c.answers.Decode(&a)
	}
	if err != nil {
		return a, fmt.Errorf("the second process failed: %w", err)
	}
	return a, nil
}

// Stop waits for the process to end.
func (c *Child[Question, Answer]) Stop() error { return errors.Join(c.questions.Close(), c.cmd.Wait()) }

// AskOnce starts a child for one question.
func AskOnce[Answer, Question any](q Question, args []string, env ...string) (a Answer, err error) {
	child, err := StartChild[Question, Answer](args, env...)
	if err != nil {
		return a, err
	}
	a, err = child.Ask(q)
	return a, cmp.Or(child.Stop(), err) // how it ended says more than a closed pipe
}

// AnswerEach is the child's end. It returns when in ends.
func AnswerEach[Question, Answer any](in io.Reader, out io.Writer, answer func(Question) (Answer, error)) error {
	for questions := json.NewDecoder(in); questions.More(); {
		var q Question
		if err := questions.Decode(&q); err != nil {
			return fmt.Errorf("reading a question: %w", err)
		}
		a, err := answer(q)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(out).Encode(a); err != nil {
			return err
		}
	}
	return nil
}
