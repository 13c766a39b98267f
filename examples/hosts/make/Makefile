# make && ./host

KCC ?= kcc

host: ../main.c blas.o blas.h
	$(CC) $(CFLAGS) -I. ../main.c blas.o -fopenmp -lm -o $@

%.o %.h: ../%.k
	$(KCC) $< -o $*.o -o $*.h --depfile $*.d

-include blas.d
