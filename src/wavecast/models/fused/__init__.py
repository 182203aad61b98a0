"""The Fourier models on the CPU, as compiled kernels with hand-written gradients.

A field is (sample, strip, x, channel, lane): z is cut into strips, each one machine vector deep,
and x is padded to an even count. The channels of one (strip, x) form a *block*. Points that only
fill a vector hold finite values that no transform reads, and their gradients are zero. On a line,
a strip is two blocks of consecutive points.
"""
