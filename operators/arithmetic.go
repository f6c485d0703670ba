package operators

import "github.com/braid/braid/stage"

// Add emits a + b.
func Add[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("Add", addKernel, a, operandOf(b))
}

func addKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return x + y })
}

// Sub emits a - b.
func Sub[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("Sub", subKernel, a, operandOf(b))
}

func subKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return x - y })
}

// Mul emits a * b.
func Mul[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("Mul", mulKernel, a, operandOf(b))
}

func mulKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return x * y })
}

// Div emits a / b. Division by zero gives an infinity, or NaN for 0/0.
func Div[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return elementwise("Div", divKernel, a, operandOf(b))
}

func divKernel(out, x, y, _ []float64) {
	pairwise(out, x, y, func(x, y float64) float64 { return x / y })
}
