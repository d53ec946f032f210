// Hello is the program in the README.
package main

import (
	"fmt"

	"github.com/gmp/gmp"
)

func main() {
	squares := gmp.NewChan[int](0)
	gmp.Go(func() {
		defer squares.Close()
		gmp.For(1, 101, func(i int) { squares.Send(i * i) })
	})
	sum := 0
	for n := range squares.All() {
		sum += n
	}
	fmt.Println(sum) // 338350
}
