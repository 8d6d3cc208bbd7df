tests: tests.cu
	nvcc tests.cu -o tests
