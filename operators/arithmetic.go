package operators

import "github.com/braid/braid/stage"

// Add emits a + b.
func Add[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("Add", a, b, func(x, y float64) float64 { return x + y })
}

// Sub emits a - b.
func Sub[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("Sub", a, b, func(x, y float64) float64 { return x - y })
}

// Mul emits a * b.
func Mul[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("Mul", a, b, func(x, y float64) float64 { return x * y })
}

// Div emits a / b. Division by zero gives an infinity, or NaN for 0/0.
func Div[O Operand](a stage.Stream[float64], b O) stage.Stream[float64] {
	return binary("Div", a, b, func(x, y float64) float64 { return x / y })
}
