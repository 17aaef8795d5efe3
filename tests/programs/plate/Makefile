CFLAGS = -O2 -Wall -Wextra -Werror -MMD -fPIC

plate: main.o plate.o libdiffuse.a libmeasure.so
	$(CC) main.o plate.o -L. -ldiffuse -lmeasure -Wl,-rpath,'$$ORIGIN' -o $@

libdiffuse.a: diffuse.o
	$(AR) rc $@ $^

libmeasure.so: measure.o
	$(CC) -shared -Wl,-Bsymbolic-functions $^ -o $@

-include *.d
