//go:build orrery

package math

//orrery:intrinsic
func Abs(x float64) float64

//orrery:intrinsic
func Ceil(x float64) float64

//orrery:intrinsic
func Floor(x float64) float64

//orrery:intrinsic
func RoundToEven(x float64) float64

//orrery:intrinsic
func Sqrt(x float64) float64

//orrery:intrinsic
func Trunc(x float64) float64

//orrery:intrinsic
func Copysign(f, sign float64) float64

//orrery:intrinsic
func Float32bits(f float32) uint32

//orrery:intrinsic
func Float32frombits(b uint32) float32

//orrery:intrinsic
func Float64bits(f float64) uint64

//orrery:intrinsic
func Float64frombits(b uint64) float64
