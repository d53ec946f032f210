// Callback parks tasks inside calls from C, where a goroutine is tied to its thread.
package main

// extern void exchange(int);
// static inline void callBack(int i) { exchange(i); }
import "C"

import (
	"fmt"

	"github.com/gmp/gmp"
)

var numbers = gmp.NewChan[int](0)

//export exchange
func exchange(i C.int) {
	gmp.Yield()
	numbers.Send(int(i))
}

func main() {
	total := gmp.NewChan[int](0)
	gmp.Go(func() {
		sum := 0
		for i := range 100 {
			gmp.Go(func() { C.callBack(C.int(i)) })
		}
		for range 100 {
			i, _ := numbers.Recv()
			sum += i
		}
		total.Send(sum)
	})
	fmt.Println(total.Recv())
}
