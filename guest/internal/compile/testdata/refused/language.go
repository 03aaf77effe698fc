package main

import (
	"fmt"
	"internal/host" // want package "internal/host" is not in the guest library
	"math/rand/v2"  // want package "math/rand/v2" is not in the guest library; write a small generator
	"net/http"      // want package "net/http" is not in the guest library; use only bytes, cmp
	"reflect"       // want package "reflect" is not in the guest library; use a type switch
	"runtime"
	"sort" // want "sort" imported and not used; remove the import
	"strings"

	_ "github.com/orrery/orrery/guest/internal/std/fmt" // want is not in the guest library
)

//go:embed secret // want //go:embed is not supported
var secret string

func external() // want missing function body; give the function a body

func main() {
	go fmt.Println(rand.N(3), reflect.TypeOf(1), http.Get, host.Write) // want goroutines are not supported; call the function directly
	var c chan int                                                     // want channels are not supported; use a slice
	c <- 1                                                             // want channels are not supported
	_ = <-c                                                            // want channels are not supported
	select {}                                                          // want select is not supported
	_ = real(2i + 1)                                                   // want complex numbers are not supported; two float64
	_ = strings.Reverse("")                                            // want strings.Reverse is not in the guest library; strings has Builder, Clone
	_ = runtime.Alloc(1)                                               // want runtime.Alloc is not in the guest library; runtime has Error
	_ = strconv.Itoa(1)                                                // want undefined: strconv; add: import "strconv"
	unused := 1                                                        // want declared and not used: unused; use the variable
	var _ int = "one"                                                  // want cannot use "one"
}
