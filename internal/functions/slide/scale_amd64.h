// The twins of package scale.

// SQUARE is scale.Square. A comparison that holds sets every bit, and shifting
// that leaves the least number above 0.
#define SQUARE(x, zero, spare, square) \
	VCMPPD $4, zero, x, spare; \
	VPSRLQ $63, spare, spare;  \
	VMULPD x, x, square;       \
	VMAXPD square, spare, square

// LIMITS loads the ends of the sound range, for MEAN.
#define LIMITS \
	VBROADCASTSD ·soundRange+0(SB), Y14; \
	VBROADCASTSD ·soundRange+8(SB), Y15

// MEAN is scale.Mean, into result, which may be squares. It changes squares.
#define MEAN(mean, squares, zero, spare, result) \
	VCMPPD       $0, zero, squares, squares; \
	VCMPPD       $13, Y14, mean, spare;      \
	VORPD        spare, squares, squares;    \
	VCMPPD       $14, Y15, mean, spare;      \
	VANDNPD      squares, spare, squares;    \
	VBROADCASTSD ·nan(SB), spare;            \
	VBLENDVPD    squares, mean, spare, result
