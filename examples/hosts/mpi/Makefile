# make && mpirun -n 2 ./host

KCC ?= kcc

host: main.c heat.o heat.h
	mpicc $(CFLAGS) main.c heat.o -fopenmp -lm -o $@

%.o %.h: %.k
	$(KCC) $< -o $*.o -o $*.h
