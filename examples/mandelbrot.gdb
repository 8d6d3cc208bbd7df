# This kernel draws the Mandelbrot set, with no GPU. Stop in one thread of its 1,748:
break mandelbrot.cu:24 if blockIdx.x == 0 && threadIdx.x == 52 && steps == 6
run
backtrace

# The warp has diverged. See where its lanes are, and what each of them holds:
info lanes
across steps
lane apply 16-20 print steps

# Stop on whichever thread writes an element of shared memory:
delete
up
watch steps[57]
continue

# Let it finish:
delete
continue

# Start again, and take over: try next, info locals, print steps, info cuda warps or help.
tbreak mandelbrot.cu:45 if blockIdx.x == 11
run
