// Command spawn is the least that needs gmp's runtime when it is translated.
package main

func main() { go func() {}() }
